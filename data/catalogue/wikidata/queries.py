"""The SPARQL. It is standard SPARQL 1.1, so any engine that holds Wikidata can answer it."""

import json
from collections.abc import Iterable
from datetime import date

from data.catalogue import names
from data.catalogue.title import Kind, Title

# The classes (P31) of each kind, the most particular kind first.
CLASSES = {
    Kind.ANIME_FILM: ("Q20650540",),
    # television series and their seasons, and original video and net animation
    Kind.ANIME_SERIES: ("Q63952888", "Q100269041", "Q220898", "Q1047299"),
    # television series, miniseries, web series and two classes of animated series
    Kind.SERIES: ("Q5398426", "Q1259759", "Q526877", "Q581714", "Q117467246"),
    # film, with its feature, television, short and documentary classes, and three animated ones
    Kind.FILM: (
        *("Q11424", "Q24869", "Q506240", "Q24862", "Q93204"),
        *("Q202866", "Q29168811", "Q17517379"),
    ),
}
ANIMATED = frozenset({"Q581714", "Q117467246", "Q202866", "Q29168811", "Q17517379"})
ENGLISH = ("en", "mul")  # "mul" holds a name that is the same in many languages

_PREFIXES = """\
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX psn: <http://www.wikidata.org/prop/statement/value-normalized/>
PREFIX pq: <http://www.wikidata.org/prop/qualifier/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX schema: <http://schema.org/>
"""
_IS_ENGLISH = 'FILTER(LANG(?value) IN ("en", "mul"))'
_PERSON = f"?about rdfs:label ?value; wikibase:sitelinks ?number. {_IS_ENGLISH}"
# Film series, trilogies, animated film series, and the series that a season belongs to.
_SERIES_CLASSES = "wd:Q24856, wd:Q13593818, wd:Q56884562, wd:Q5398426, wd:Q63952888"
# Each pattern gives ?value, and for people and series also who or what it is ?about and a ?number.
_FACTS = {
    "label": '?item rdfs:label ?value. FILTER(LANG(?value) IN ("en", "mul", "de", "es", "fr", '
    '"it", "pt"))',
    "alias": f"?item skos:altLabel ?value. {_IS_ENGLISH}",
    "original": "?item wdt:P1476 ?value.",
    "class": "?item wdt:P31 ?value.",
    "sitelinks": "?item wikibase:sitelinks ?value.",
    "date": "?item wdt:P577|wdt:P580 ?value.",
    "imdb": "?item wdt:P345 ?value.",
    "mal": "?item wdt:P4086 ?value.",
    "letterboxd": "?item wdt:P6127 ?value.",
    "seconds": "?item p:P2047 ?claim. ?claim a wikibase:BestRank; "
    "psn:P2047/wikibase:quantityAmount ?value.",
    "episodes": "?item wdt:P1113 ?value.",
    "genre": f"?item wdt:P136/rdfs:label ?value. {_IS_ENGLISH}",
    "director": f"?item wdt:P57 ?about. {_PERSON}",
    "cast": f"?item wdt:P161 ?about. {_PERSON}",
    "series": "?item wdt:P179 ?about; p:P179 ?claim. ?claim ps:P179 ?about. "
    "?about wdt:P31 ?sort; rdfs:label ?value. OPTIONAL { ?claim pq:P1545 ?number } "
    f"FILTER(?sort IN ({_SERIES_CLASSES})) {_IS_ENGLISH}",
    "article": "?page schema:about ?item; schema:isPartOf <https://en.wikipedia.org/>; "
    "schema:name ?value.",
}
_SMALL_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"}
)
_MOST_WORDS = 10  # among which to try a colon
_MOST_ITEMS = 300


def facts(items: Iterable[str]) -> str:
    """Ask for everything Matinee keeps about some items, one fact a row."""
    # Repeating the items in every branch keeps an engine from scanning a whole property first.
    among = _values("item", (f"wd:{item}" for item in items))
    branches = (f'{among} {pattern} BIND("{fact}" AS ?fact)' for fact, pattern in _FACTS.items())
    return f"{_PREFIXES}SELECT DISTINCT ?item ?fact ?value ?about ?number {{ {_union(branches)} }}"


def released(kind: Kind, first: date, last: date, sitelinks: int) -> str:
    """Ask for the items of a kind that came out between two days and have that many articles."""
    start, end = (
        f'"{day}T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>' for day in (first, last)
    )
    return f"""{_PREFIXES}SELECT DISTINCT ?item ?sitelinks {{
  {_values("class", (f"wd:{name}" for name in CLASSES[kind]))}
  ?item wdt:P31 ?class; wdt:{"P580" if kind.is_series else "P577"} ?date;
    wikibase:sitelinks ?sitelinks.
  FILTER(?date >= {start} && ?date <= {end} && ?sitelinks >= {sitelinks})
}} ORDER BY DESC(?sitelinks)"""


def items_of(titles: Iterable[Title]) -> str:
    """Ask which items may be these titles: by id where a title has one, and otherwise by name."""
    listed = list(titles)
    unidentified = [title for title in listed if not (title.ids.imdb or title.ids.mal)]
    return _items(
        {
            "wdt:P345": [_text(title.ids.imdb) for title in listed if title.ids.imdb],
            "wdt:P4086": [_text(title.ids.mal) for title in listed if title.ids.mal],
            **_by_name(
                {name for title in unidentified for name in title.names[:2]},
                {slug for title in unidentified for slug in _slugs(title.name, title.year)},
            ),
        }
    )


def items_named(text: str) -> str:
    """Ask which items go by a typed name, whatever its capitals and punctuation.

    Labels can only be looked up exactly, so the likely spellings are all tried. Letterboxd's ids,
    which are names in lower case without punctuation, catch the rest.
    """
    dated = names.TYPED_YEAR.fullmatch(text)
    spellings, slugs = set(), set()
    for name in {text, dated[1] if dated else text}:
        spellings |= {name, name.capitalize(), name.upper()}
        for words in (name.split(), ["the", *name.split()]):
            spellings.add(_headline(words))
            slugs.update(_slugs(" ".join(words), None))
            for cut in range(1, min(len(words), _MOST_WORDS)):
                spellings.add(f"{_headline(words[:cut])}: {_headline(words[cut:])}")
    return _items(_by_name(spellings, slugs))


def _by_name(spellings: set[str], slugs: set[str]) -> dict[str, list[str]]:
    labels = [f"{_text(name)}@{language}" for name in sorted(spellings) for language in ENGLISH]
    return {
        "rdfs:label": labels,
        "skos:altLabel": labels,
        "wdt:P6127": [*map(_text, sorted(slugs))],
    }


def _items(wanted: dict[str, list[str]]) -> str:
    branches = (
        f"{_values('key', keys)} ?item {predicate} ?key; wdt:P31 ?class; "
        "wikibase:sitelinks ?sitelinks."
        for predicate, keys in wanted.items()
        if keys
    )
    classes = ", ".join(f"wd:{name}" for group in CLASSES.values() for name in group)
    return f"""{_PREFIXES}SELECT DISTINCT ?item ?sitelinks {{
  {_union(branches)}
  FILTER(?class IN ({classes}))
}} ORDER BY DESC(?sitelinks) LIMIT {_MOST_ITEMS}"""


def _slugs(name: str, year: int | None) -> list[str]:
    slug = names.plain(name.replace("&", " ")).replace(" ", "-")
    return [slug, f"{slug}-{year}"] if year else [slug]


def _headline(words: list[str]) -> str:
    return " ".join(
        word.lower()
        if position and word.lower() in _SMALL_WORDS
        else word.title().replace("'S", "'s")
        for position, word in enumerate(words)
    )


def _text(value: object) -> str:
    """Quote a value. Backslashes are left out: SPARQL expands some escapes before it parses."""
    printable = "".join(c if c.isprintable() and c != "\\" else " " for c in str(value))
    return json.dumps(printable, ensure_ascii=False)


def _values(variable: str, terms: Iterable[str]) -> str:
    return f"VALUES ?{variable} {{ {' '.join(terms)} }}"


def _union(branches: Iterable[str]) -> str:
    return "\n  UNION ".join(f"{{ {branch} }}" for branch in branches)
