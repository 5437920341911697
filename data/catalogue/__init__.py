"""Titles: their names, searching and matching them, and what Wikidata knows of them."""
