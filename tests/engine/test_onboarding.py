import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import engine
from engine.onboarding import next_questions, sections

WESTERNS, MUSICALS, ANIME = range(20), range(20, 40), range(40, 60)
ADULT = 0
TITLES = pd.DataFrame({"item": range(60), "title": "", "year": 2000, "genres": ""}).assign(
    kind=["film"] * 40 + ["anime series"] * 20, adult=lambda titles: titles["item"] == ADULT
)


@pytest.fixture(scope="module")
def model():
    """Film fans mostly keep to one of two shelves; anime fans keep to theirs."""
    rng, rows = np.random.default_rng(0), []
    for user in range(900):
        shelf = (WESTERNS, MUSICALS, ANIME)[user % 3]
        stray = [] if shelf is ANIME else rng.choice(40, 2)
        seen = {*rng.choice(shelf, 17, replace=False), *stray}
        mood = rng.normal(0, 1)
        rows += [(user, item, np.clip(3 + mood * (-1) ** item, 0.5, 5)) for item in seen]
    return engine.fit(pd.DataFrame(rows, columns=["user", "item", "rating"]), TITLES)


@pytest.mark.parametrize(("seen", "unseen"), [(WESTERNS, MUSICALS), (MUSICALS, WESTERNS)])
def test_questions_follow_what_the_person_has_seen(model, seen, unseen):
    # One question of the three may explore the other shelf.
    assert len(set(next_questions(model, dict.fromkeys(seen[1:4], 3.0))) & set(seen)) >= 2
    assert set(next_questions(model, {}, unseen[1:5])) <= set(seen)


def test_nothing_is_asked_twice_and_adult_titles_never(model):
    asked = []
    while screen := next_questions(model, {1: 4.0}, asked, seen=[2], skip=[3]):
        asked += screen
    assert sorted(asked) == list(range(4, 40))


def test_anime_fans_are_asked_about_anime(model):
    assert sections(model) == {False, True}
    assert len(set(next_questions(model, {}, anime=True)) & set(ANIME)) == 3


def test_unknown_titles_in_a_history_are_harmless(model):
    assert next_questions(model, {}, [998], skip=[997]) == next_questions(model, {})
    assert len(next_questions(model, {999: 5.0})) == 3


def test_a_model_without_ratings_asks_nothing_and_is_not_kept_alive():
    empty = engine.fit(pd.DataFrame(columns=["user", "item", "rating"]), TITLES)
    assert (sections(empty), next_questions(empty, {})) == (set(), [])
    reference = weakref.ref(empty)
    del empty
    gc.collect()
    assert reference() is None
