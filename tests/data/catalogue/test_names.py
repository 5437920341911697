import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.catalogue.names import key, parse_listing, plain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Matrix, The (1999)", ("The Matrix", 1999, ())),
        ("Godfather: Part II, The (1974) ", ("The Godfather: Part II", 1974, ())),
        ("Postman, The (Postino, Il) (1994)", ("The Postman", 1994, ("Il Postino",))),
        ("Adventure, The (Avventura, L') (1960)", ("The Adventure", 1960, ("L'Avventura",))),
        ("Seven (a.k.a. Se7en) (1995)", ("Seven", 1995, ("Se7en",))),
        ("(500) Days of Summer (2009)", ("(500) Days of Summer", 2009, ())),
        ("Birdman: Or (The Virtue) (2014)", ("Birdman: Or (The Virtue)", 2014, ())),
        ("I, Robot (2004)", ("I, Robot", 2004, ())),
        ("Fawlty Towers (1975-1979)", ("Fawlty Towers", 1975, ())),
        ("Lilo &amp; Stitch", ("Lilo & Stitch", None, ())),
        ("1917 (2019)", ("1917", 2019, ())),
    ],
)
def test_listings_are_read_as_people_write_them(text, expected):
    assert parse_listing(text) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Amélie", "AMELIE"),
        ("Matrix, The", "matrix"),
        ("The Godfather: Part II", "godfather 2"),
        ("Twelve Monkeys", "12 Monkeys"),
        ("Spider-Man", "Spiderman"),
        ("M*A*S*H", "MASH"),
        ("Fast & Furious", "Fast and Furious"),
        ("Ocean’s\u00a0Eleven", "Oceans 11"),
        ("Kill Bill: Vol. 1", "Kill Bill – Volume I"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("Rocky II", "Rocky III"), ("Alien", "Aliens"), ("X", "Ten"), ("$", "!")]
)
def test_different_names_do_not(one, other):
    assert key(one) != key(other)


@given(st.text())
def test_a_plain_name_is_lower_case_ascii_words(text):
    assert set(plain(text)) <= set("abcdefghijklmnopqrstuvwxyz0123456789 ")
    assert plain(plain(text)) == plain(text)
