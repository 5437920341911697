"""Small catalogues, written as MovieLens lists them."""

from dataclasses import replace

from data.catalogue.catalogue import Catalogue
from data.catalogue.names import parse_listing
from data.catalogue.title import UNSAVED, Title


def listed(text, **details):
    name, year, others = parse_listing(text)
    return Title(UNSAVED, name, year, **{"other_names": others, **details})


def catalogue_of(*entries):
    titles = (listed(entry) if isinstance(entry, str) else entry for entry in entries)
    return Catalogue(replace(title, id=number) for number, title in enumerate(titles, 1))
