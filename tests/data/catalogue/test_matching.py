import csv

import pytest

from data.catalogue.catalogue import Catalogue
from data.catalogue.matching import Mention, Status, match, match_all
from data.catalogue.names import key
from data.catalogue.title import Kind, OutsideIds
from data.corpora import read
from tests.data.catalogue.shelf import catalogue_of, listed

CATALOGUE = catalogue_of(
    listed("Heat (1995)", ids=OutsideIds(6, "tt0113277")),
    "Heat (1986)",
    "300 (2007)",
    "Circle (2015)",
    "Circle, The (2015)",
    "Frozen, The (2012)",
    listed("Aladdin (1992)", public_count=180),
    "Aladdin (1992)",
    "Black Rain (1989)",
    "Black Rain (Kuroi ame) (1989)",
    "Monty Python's Life of Brian (1979)",
    "Ice Age 2: The Meltdown (2006)",
    "Transporter Refuelled, The (2015)",
    "Water Horse: Legend of the Deep, The (2007)",
    "Minions: Binky Nelson Unpacified (2015)",
    "Minions: The Rise of Gru (2022)",
    "Nymphomaniac: Volume I (2013)",
    "Making of Fanny and Alexander, The (1984)",
    "Death Note (2006)",
    listed("Monster", kind=Kind.ANIME_SERIES, ids=OutsideIds(mal=19)),
    "Lilo & Stitch (2002)",
    "Birdman: Or (The Unexpected Virtue of Ignorance) (2014)",
    listed("Star Wars: Episode IV - A New Hope (1977)", public_count=250),
    "Star Wars: The Last Jedi (2017)",
    listed("Dark (2017)", ids=OutsideIds(7)),
    listed("Jesus of Nazareth (1977)", ids=OutsideIds(8)),
    "Andrei Rublev (1969)",
    listed("Serial Experiments Lain", kind=Kind.ANIME_SERIES),
)


@pytest.mark.parametrize(
    ("mention", "label"),
    [
        (Mention("Heat - La sfida", 1996, OutsideIds(imdb="tt0113277")), "Heat (1995)"),
        (Mention("heat", 1986), "Heat (1986)"),
        (Mention("Heat (1986)"), "Heat (1986)"),
        (Mention("300", 2006), "300 (2007)"),
        (Mention("300"), "300 (2007)"),
        (Mention("The Circle", 2015), "The Circle (2015)"),
        (Mention("Lilo &amp; Stitch", 2002), "Lilo & Stitch (2002)"),
        (Mention("Pioggia nera", 1989, other_names=("Kuroi Ame",)), "Black Rain (1989)"),
        (Mention("Birdman", 2014), "Birdman: Or (The Unexpected Virtue of Ignorance) (2014)"),
        (Mention("Star Wars", 1977), "Star Wars: Episode IV - A New Hope (1977)"),
        (Mention("Jesus of Nazareth", 1977, kind=Kind.SERIES), "Jesus of Nazareth (1977)"),
        (Mention("Serial Experiments Lain", 1998), "Serial Experiments Lain"),
        (Mention("Life of Brian", 1979), "Monty Python's Life of Brian (1979)"),
        (Mention("Ice Age: The Meltdown", 2006), "Ice Age 2: The Meltdown (2006)"),
        (Mention("The Transporter Refueled", 2015), "The Transporter Refuelled (2015)"),
        (Mention("The Water Horse", 2007), "The Water Horse: Legend of the Deep (2007)"),
    ],
)
def test_matched(mention, label):
    assert match(CATALOGUE, mention).title.label == label


def test_the_far_better_known_namesake_is_meant():
    assert match(CATALOGUE, Mention("Aladdin", 1992)).title.public_count == 180


@pytest.mark.parametrize(
    ("mention", "candidates"),
    [
        (Mention("Heat"), 2),
        (Mention("Black Rain", 1989), 2),
        (Mention("Frozen", 2013), 1),
        (Mention("300", 2009), 1),
        (Mention("Minions", 2015), 1),
        (Mention("Monster", 2023), 1),
        (Mention("Serial Experiments Lain", 2025), 1),
        (Mention("Dark", 2017, kind=Kind.SERIES), 1),
        (Mention("Lilo & Stitch: A Legacy Brought to Screen", 2002), 1),
        (Mention("Andrei Rublev", 1966), 1),
    ],
)
def test_unsure(mention, candidates):
    found = match(CATALOGUE, mention)
    assert (found.status, found.title, len(found.candidates)) == (Status.UNSURE, None, candidates)


@pytest.mark.parametrize(
    "mention",
    [
        Mention("Heat", 2020),
        Mention("Heat", 1995, OutsideIds(imdb="tt9999999")),
        Mention("Nymphomaniac: Volume II", 2013),
        Mention("Death Note", None, OutsideIds(mal=1535), Kind.ANIME_SERIES),
        Mention("Monster", None, OutsideIds(mal=77), Kind.ANIME_SERIES),
        Mention(" "),
    ],
)
def test_new(mention):
    assert match(CATALOGUE, mention).status is Status.NEW


def test_a_film_is_not_its_making_of():
    assert match(CATALOGUE, Mention("Fanny and Alexander", 1984)).title is None


def test_other_sites_spellings_against_movielens_32m(shared):
    titles = read(shared / "data/ml-32m-titles").titles
    with (shared / "matching/known-titles.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    mentions = [Mention(row["name"], int(row["year"]) if row["year"] else None) for row in rows]
    answers = [int(row["movieId"]) for row in rows]

    found = [each.title for each in match_all(Catalogue(titles), mentions)]
    verdicts = [title.id == answer for title, answer in zip(found, answers, strict=True) if title]
    assert verdicts.count(True) >= 0.975 * len(rows)
    assert verdicts.count(False) <= 0.003 * len(rows)

    removed = set(answers)
    rest = Catalogue(title for title in titles if title.id not in removed)
    mistaken = [
        mention
        for mention, each in zip(mentions, match_all(rest, mentions), strict=True)
        if each.title and key(mention.name) not in map(key, each.title.names)
    ]
    assert len(mistaken) <= 0.01 * len(rows)
