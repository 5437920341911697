from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.catalogue.search import decide, search
from tests.data.catalogue.shelf import catalogue_of, listed

CATALOGUE = catalogue_of(
    "Matrix Reloaded, The (2003)",
    listed("Matrix, The (1999)", public_count=280),
    "Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)",
    "Seven (a.k.a. Se7en) (1995)",
    listed("Godfather, The (1972)", public_count=190),
    listed("Godfather: Part II, The (1974)", public_count=130),
    "Godfather: Part III, The (1990)",
    "Dune (1984)",
    listed("Dune (2021)", sitelinks=70),
    listed("Heat (1995)", public_count=100),
    "Heat, The (2013)",
    "Star (2001)",
    listed("Star Wars: Episode IV - A New Hope (1977)", public_count=250),
    "Blade Runner (1982)",
    "Blade Runner 2049 (2017)",
    "Wonder Woman 1984 (2020)",
    "Four Weddings and a Funeral (1994)",
    "Videodrome (1983)",
    "Sinner (2007)",
    "300 (2007)",
    listed("Lord of the Rings, The (1978)", public_count=40),
    listed("Lord of the Rings: The Two Towers, The (2002)", public_count=190),
    "$ (1971)",
    listed("After Dark (2001)", adult=True),
)


def labels(text, catalogue=CATALOGUE, **options):
    return [hit.title.label for hit in search(catalogue, text, **options)]


def resolved(text):
    return decide(text, search(CATALOGUE, text))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("matrix", "The Matrix (1999)"),
        ("MATRIX, THE", "The Matrix (1999)"),
        ("amélie", "Amelie (2001)"),
        ("le fabuleux destin d'amelie poulain", "Amelie (2001)"),
        ("se7en", "Seven (1995)"),
        ("godfater 2", "The Godfather: Part II (1974)"),
        ("dune 1984", "Dune (1984)"),
        ("Dune (2021)", "Dune (2021)"),
        ("blade runner 2049", "Blade Runner 2049 (2017)"),
        ("wonder woman 1984", "Wonder Woman 1984 (2020)"),
        ("300", "300 (2007)"),
        ("$", "$ (1971)"),
    ],
)
def test_text_that_means_one_title(text, label):
    found = resolved(text)
    assert found.sure
    assert [title.label for title in found] == [label]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("dune", "Dune (2021)"),
        ("heat", "Heat (1995)"),
        ("star", "Star Wars: Episode IV - A New Hope (1977)"),
        ("lord of the rings", "The Lord of the Rings (1978)"),
        ("matirx", "The Matrix (1999)"),
        ("sinners", "Sinner (2007)"),
        ("godfather 4", "The Godfather (1972)"),
        ("blade runner 1999", "Blade Runner (1982)"),
    ],
)
def test_other_text_is_never_guessed(text, first):
    found = resolved(text)
    assert not found.sure
    assert found[0].label == first


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("m", "The Matrix (1999)"),
        ("the ma", "The Matrix (1999)"),
        ("fou", "Four Weddings and a Funeral (1994)"),
        ("vi", "Videodrome (1983)"),
        ("new hope", "Star Wars: Episode IV - A New Hope (1977)"),
        ("funeral weddings", "Four Weddings and a Funeral (1994)"),
        ("Dune (19", "Dune (1984)"),
        ("", "The Matrix (1999)"),
    ],
)
def test_half_typed_text(text, first):
    assert labels(text)[0] == first


def test_nothing_alike_finds_nothing():
    assert labels("zzzqqq xylophone") == []


def test_adult_titles_are_left_out_unless_allowed():
    assert labels("after dark") == []
    assert labels("after dark", allowed=lambda title: True) == ["After Dark (2001)"]


def test_a_title_named_in_full_is_not_crowded_out():
    famous = [listed(f"Love Story {n} (2000)", public_count=100) for n in range(60)]
    assert "Love (2011)" in labels("love", catalogue_of(*famous, "Love (2011)"))


def test_an_updated_catalogue_finds_new_names_and_leaves_the_old_one_alone():
    old = CATALOGUE.get(1)
    renamed = replace(old, name="Second Helping", other_names=old.names, genres=("War",))
    assert CATALOGUE.genres == ()
    updated = CATALOGUE.updated([renamed, replace(listed("Anora (2024)"), id=99)], {4: 3})
    assert labels("second help", updated) == labels("reloaded", updated) == [renamed.label]
    assert labels("anora", updated) == ["Anora (2024)"]
    assert updated.get(4) is updated.get(3)
    assert (len(updated), updated.genres) == (len(CATALOGUE), ("War",))
    assert labels("anora") == []


@given(st.text(max_size=30))
def test_any_text_is_answered_within_the_limit(text):
    found = decide(text, search(CATALOGUE, text, 3))
    assert len(found) <= (1 if found.sure else 3)
