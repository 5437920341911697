"""Wikidata: the questions Matinee asks it, and turning its answers into titles."""
