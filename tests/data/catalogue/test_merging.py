from data.catalogue.merging import fit_in
from data.catalogue.title import UNSAVED, Kind, OutsideIds
from tests.data.catalogue.shelf import catalogue_of, listed


def fitted(catalogue, *incoming, overrule=False):
    return fit_in(catalogue, incoming, overrule=overrule)


def test_an_id_joins_titles_whatever_their_names():
    catalogue = catalogue_of(listed("Untitled Reboot (2017)", ids=OutsideIds(5, "tt1")))
    incoming = listed("Homecoming (2017)", ids=OutsideIds(imdb="tt1", wikidata="Q1"), runtime=133)
    [kept] = fitted(catalogue, incoming)
    [renamed] = fitted(catalogue, incoming, overrule=True)
    assert kept.names == ("Untitled Reboot", "Homecoming")
    assert renamed.names == ("Homecoming", "Untitled Reboot")
    assert (kept.id, kept.runtime, kept.ids) == (1, 133, OutsideIds(5, "tt1", wikidata="Q1"))


def test_name_and_year_join_titles_that_share_no_site():
    catalogue = catalogue_of(listed("Heat (1995)", ids=OutsideIds(6)))
    [joined] = fitted(catalogue, listed("Heat (1995)", ids=OutsideIds(imdb="tt1")))
    assert (joined.id, joined.ids) == (1, OutsideIds(6, "tt1"))


def test_namesakes_with_their_own_ids_stay_apart():
    first = listed("Aladdin (1992)", ids=OutsideIds(588, "tt1"))
    catalogue = catalogue_of(first)
    assert fitted(catalogue, listed("Aladdin (1992)", ids=OutsideIds(imdb="tt2")))[0].id == UNSAVED
    both = fitted(catalogue, listed("Aladdin (1992)", ids=OutsideIds(114240)), first)
    assert [title.id for title in both] == [UNSAVED, 1]


def test_an_anime_film_joins_only_an_animated_film_with_a_particular_name():
    catalogue = catalogue_of(
        listed("Spirited Away (Sen to Chihiro) (2001)", genres=("Animation",), ids=OutsideIds(1)),
        listed("Cinderella (1950)", genres=("Animation",), ids=OutsideIds(2)),
        listed("Black Jack (1979)", genres=("Drama",), ids=OutsideIds(3)),
    )
    anime = [
        listed(name, kind=Kind.ANIME_FILM, genres=("Animation",), ids=OutsideIds(mal=number))
        for number, name in enumerate(["Sen to Chihiro", "Cinderella", "Black Jack"], 1)
    ]
    joined = fitted(catalogue, *anime)
    assert [title.id for title in joined] == [1, UNSAVED, UNSAVED]
    assert (joined[0].label, joined[0].kind) == ("Spirited Away (2001)", Kind.ANIME_FILM)


def test_seasons_that_share_an_imdb_id_stay_apart():
    seasons = [
        listed(name, kind=Kind.ANIME_SERIES, ids=OutsideIds(None, "tt1", number, f"Q{number}"))
        for number, name in enumerate(["Titan (2013)", "Titan Season 2 (2017)"], 1)
    ]
    first, second = fitted(catalogue_of(), *seasons, overrule=True)
    assert (first.name, second.name, second.ids.imdb) == ("Titan", "Titan Season 2", None)
    assert fitted(catalogue_of(first), seasons[1], overrule=True)[0].id == UNSAVED
