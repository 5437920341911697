from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data import corpora
from data.catalogue.catalogue import Catalogue
from data.catalogue.series import Offer, SeriesOrder, series_order
from data.catalogue.title import Kind, OutsideIds
from tests.data.catalogue.shelf import catalogue_of, listed


def film(text, genres="Action", count=100, **details):
    return listed(text, genres=tuple(genres.split("|")), public_count=count, **details)


def anime(text, mal, count, genres="Action", episodes=12):
    kind = Kind.ANIME_SERIES if episodes else Kind.ANIME_FILM
    ids = OutsideIds(mal=mal)
    return film(text, f"Animation|{genres}", count, kind=kind, ids=ids, episodes=episodes)


def before(catalogue, label):
    [title] = [title for title in catalogue if title.label == label]
    return [catalogue.get(part).label for part in series_order(catalogue).earlier(title.id)]


def shelf(*entries):
    return catalogue_of(*(film(entry) if isinstance(entry, str) else entry for entry in entries))


@pytest.mark.parametrize(
    "parts",
    [
        ("Toy Story (1995)", "Toy Story 2 (1999)", "Toy Story 3 (2010)"),
        ("The Godfather (1972)", "The Godfather: Part II (1974)", "The Godfather Part III (1990)"),
        ("The Terminator (1984)", "Terminator 2: Judgment Day (1991)"),
        ("Kill Bill: Vol. 1 (2003)", "Kill Bill: Vol. 2 (2004)"),
        ("John Wick (2014)", "John Wick: Chapter Two (2017)"),
        ("Scary Movie (2000)", "Scary Movie 2 (2001)"),
        ("Jurassic Park (1993)", "Jurassic Park III (2001)"),
        ("Ocean's Eleven (2001)", "Ocean's Twelve (2004)", "Ocean's Thirteen (2007)"),
        ("The Hobbit: An Unexpected Journey (2012)", "The Hobbit: The Desolation (2013)"),
        ("Harry Potter and the Stone (2001)", "Harry Potter and the Chamber (2002)"),
        ("The Matrix (1999)", "The Matrix Reloaded (2003)"),
    ],
)
def test_each_part_follows_those_before_it(parts):
    catalogue = shelf(*reversed(parts))
    for number, part in enumerate(parts):
        assert before(catalogue, part) == list(parts[:number])
    assert len({series_order(catalogue).franchise(title.id) for title in catalogue}) == 1


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Apollo (1990)", "Apollo 13 (1995)"),
        ("Apollo 11 (1994)", "Apollo 13 (1995)"),
        ("2000 (1967)", "2001: A Space Odyssey (1968)"),
        ("Ocean's Eleven (1960)", "Ocean's Eleven (2001)"),
        ("Dune (1984)", "Dune (2021)"),
        ("Richard (1972)", "Richard III (1995)"),
        ("It Takes Two (1995)", "It Takes Three (2021)"),
        ("Beauty (1990)", "Beauty and the Beast (1991)"),
        (film("Dracula (1992)", "Horror|Romance"), film("Dracula: Dead (1995)", "Comedy|Horror")),
        (film("Frozen (2010)", "Thriller"), film("Frozen II (2019)", "Animation|Musical")),
        (film("Rogue (2010)", count=1), film("Rogue: A Famous Film (2012)", count=900)),
        (anime("Monster", 19, 500, "Mystery"), anime("Monster Musume", 30307, 300, "Comedy")),
    ],
)
def test_a_shared_name_or_a_number_is_not_enough(older, newer):
    order = series_order(shelf(older, newer))
    assert order.earlier(1) == order.earlier(2) == []
    assert order.franchise(1) != order.franchise(2)


def test_a_sequel_follows_its_own_remake():
    years = {"Halloween": (1978, 2007, 2018), "Halloween II": (1981, 2009)}
    catalogue = shelf(*(f"{name} ({year})" for name in years for year in years[name]))
    assert before(catalogue, "Halloween II (1981)") == ["Halloween (1978)"]
    assert before(catalogue, "Halloween II (2009)") == ["Halloween (2007)"]
    assert before(catalogue, "Halloween (2018)") == []


def test_an_unofficial_sequel_is_passed_over():
    catalogue = shelf("Alien (1979)", film("Alien 2: On Earth (1980)", count=1), "Alien 3 (1992)")
    assert before(catalogue, "Alien 3 (1992)") == ["Alien (1979)"]


@pytest.mark.parametrize(
    "pair",
    [
        ("Mad Max (1979)", "Mad Max: Fury Road (2015)"),
        ("Star Wars: Episode IV - A New Hope (1977)", "Star Wars: Episode I - The Menace (1999)"),
        (film("Jo Bo: Live (2010)", "Comedy", 2), film("Jo Bo: Louder (2012)", "Comedy", 2)),
        (
            anime("Fullmetal Alchemist", 121, 80),
            anime("Fullmetal Alchemist: Brotherhood", 5114, 99),
        ),
    ],
)
def test_fresh_starts_share_a_franchise_but_need_nothing_first(pair):
    order = series_order(shelf(*pair))
    assert order.earlier(1) == order.earlier(2) == []
    assert order.franchise(1) == order.franchise(2)


def test_anime_seasons_need_no_years():
    catalogue = shelf(
        anime("Haikyuu!!", 20583, 90),
        anime("Haikyuu!! Second Season", 28891, 60),
        anime("Haikyuu!!: Karasuno VS Shiratorizawa", 32935, 30),
        anime("Haikyuu!! Movie", 29755, 10, episodes=None),
        anime("K-On!", 5680, 90),
        anime("K-On!!", 7791, 60),
    )
    order = series_order(catalogue)
    assert [order.earlier(n) for n in range(1, 7)] == [[], [1], [1, 2], [1], [], [5]]


def test_wikidata_orders_what_names_cannot_and_overrules_them():
    def part(text, position, series="Q1"):
        return film(text, series=series, series_position=position)

    catalogue = shelf(
        part("Before Midnight (2013)", 3),
        part("Before Sunrise (1995)", 1),
        part("Before Sunset (2004)", 2),
        "Saw (2000)",
        part("Saw 2 (2004)", 1, "Q2"),
        part("The Original (1977)", 4, "Q3"),
        part("The Prequel (1999)", 1, "Q3"),
    )
    order = series_order(catalogue)
    assert order.earlier(1) == [2, 3]
    assert order.earlier(5) == order.earlier(6) == order.earlier(7) == []
    assert order.franchise(6) == order.franchise(7)


def test_a_studios_numbered_output_is_not_a_story():
    names = ("Bambi (1942)", "Dumbo (1943)")
    order = series_order(
        shelf(*(film(name, series="Q1", series_position=n) for n, name in enumerate(names, 20)))
    )
    assert order.earlier(2) == []
    assert order.franchise(1) != order.franchise(2)


@pytest.mark.parametrize(
    ("watched", "rejected", "barred", "expected"),
    [
        ((), (), (), [Offer(1, 3), Offer(4), Offer(99)]),
        ({1}, (), (), [Offer(2, 3), Offer(4), Offer(99)]),
        ({1, 2}, (), (), [Offer(3), Offer(4), Offer(99)]),
        ({1}, {1}, (), [Offer(4), Offer(99)]),
        ({1}, {2}, (), [Offer(4), Offer(99)]),
        ((), (), {1}, [Offer(4), Offer(99)]),
    ],
)
def test_offers(watched, rejected, barred, expected):
    catalogue = shelf("Toy Story (1995)", "Toy Story 2 (1999)", "Toy Story 3 (2010)", "Up (2009)")
    ranked = [item for item in (3, 4, 2, 99) if item not in {*watched, *rejected}]
    offers = series_order(catalogue).offers(ranked, watched, rejected, lambda n: n not in barred)
    assert list(offers) == expected


def test_each_snapshot_is_indexed_once_and_sees_new_titles():
    catalogue = shelf("Up (2009)", "Cars (2006)")
    assert series_order(catalogue) is series_order(catalogue)
    newer = catalogue.updated([replace(film("Cars 2 (2011)"), id=3)], {})
    assert series_order(newer).earlier(3) == [2]


@given(
    st.lists(
        st.builds(
            lambda end, year, position, mal: film(
                f"Saga{end}{year}", series="Q1", series_position=position, ids=OutsideIds(mal=mal)
            ),
            st.sampled_from(["", " 0", " 2", " III", ": Part 1", ": Again", " 2nd Season", ": "]),
            st.sampled_from(["", " (2000)", " (2003)"]),
            st.none() | st.integers(1, 3),
            st.none() | st.integers(1, 9),
        ),
        max_size=7,
    )
)
def test_contradictory_data_never_puts_a_title_before_itself(titles):
    catalogue = catalogue_of(*titles)
    order = SeriesOrder(catalogue)
    for title in catalogue:
        path = [*order.earlier(title.id), title.id]
        assert len(path) == len(set(path))


def test_real_titles(shared):
    films = Catalogue(corpora.read(shared / "data" / "ml-32m-titles").titles)
    assert before(films, "Toy Story 3 (2010)") == ["Toy Story (1995)", "Toy Story 2 (1999)"]
    assert before(films, "Ocean's Twelve (2004)") == ["Ocean's Eleven (2001)"]
    assert before(films, "The Fly II (1989)") == ["The Fly (1986)"]
    alone = "Apollo 13 (1995)|2001: A Space Odyssey (1968)|Ocean's Eleven (2001)|District 9 (2009)"
    for label in [*alone.split("|"), "Big Hero 6 (2014)", "Malcolm X (1992)", "Scarface (1983)"]:
        assert before(films, label) == []

    shows = Catalogue(corpora.read(shared / "data" / "anime").titles)
    assert before(shows, "Bakuman. 3rd Season") == ["Bakuman.", "Bakuman. 2nd Season"]
    assert before(shows, "Clannad: After Story") == ["Clannad"]
    assert before(shows, "Mob Psycho 100") == before(shows, "Mononoke Hime") == []
