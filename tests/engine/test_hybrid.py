"""The hybrid on real ratings: its reasons, its dial, and the histories that break recommenders."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from tests.engine.made_up import history_of, made_up
from tests.engine.real import CLONE, ONE_FAN, UNRATED, item_named, real_set

MEMBER = 15
STARS = st.sampled_from([half / 2 for half in range(1, 11)])


def picks(model, history, n=10, **options):
    return model.recommend(history, n, **options)["item"].tolist()


def fame(model, items):
    return np.median(model.counts[model.catalogue.ids.positions(items)])


@pytest.fixture(scope="module")
def everything():
    return real_set()


@pytest.fixture(scope="module")
def titles(everything):
    return everything[1]


@pytest.fixture(scope="module")
def ratings(everything):
    return everything[0].query("user % 6 != 0")


@pytest.fixture(scope="module")
def newcomers(everything):
    return everything[0].query("user % 6 == 0")


@pytest.fixture(scope="module")
def model(ratings, titles):
    """`CLONE` arrives after the corpus fit, as a new film does."""
    corpus = engine.fit(ratings[ratings["user"] != MEMBER], titles[titles["item"] != CLONE])
    return engine.refit(corpus, ratings[ratings["user"] == MEMBER], titles)


@pytest.fixture(scope="module")
def histories(newcomers):
    return [
        rows.set_index("item")["rating"].head(25).to_dict() for _, rows in newcomers.groupby("user")
    ][:30]


@given(data=st.data())
def test_contributions_sum_to_the_prediction(model, data):
    some = st.sampled_from([*model.items[::20].tolist(), UNRATED, -7])
    history = data.draw(st.dictionaries(some, STARS, max_size=30))
    user = data.draw(st.sampled_from([None, MEMBER]))
    marks = {name: data.draw(st.sets(some, max_size=3)) for name in ("seen", "favourites")}
    item = data.draw(some)
    total = model.explain(history, item, user, **marks)["contribution"].sum()
    [rating] = model.predict(history, [item], user, **marks)["rating"]
    assert np.clip(total, 0.5, 5) == pytest.approx(rating, abs=1e-4)


def test_every_part_is_visible_and_no_rater_is_identifiable(model, histories):
    rows = pd.concat(model.explain(h, item) for h in histories[:5] for item in model.items[::40])
    assert set(rows["part"]) == {"baseline", "factors", "ubcf", "cbf"}
    assert rows.loc[rows["source"] == "raters", "raters"].min() >= 5


def test_a_reason_never_cites_a_title_that_was_disliked(model, histories):
    cited = []
    for history in histories:
        found = model.reasons(model.person(history), picks(model, history))
        cited += [history[reason.because] for reason in found if reason.because]
    assert len(cited) > 100
    assert min(cited) >= 3.5


def test_newcomers_get_better_stars_than_from_the_baseline_and_honest_ranges(model, newcomers):
    rows = []
    for _, own in newcomers.groupby("user"):
        history, hidden = own[:15].set_index("item")["rating"].to_dict(), own[15:]
        guess = model.predict(history, hidden["item"]).assign(truth=hidden["rating"].to_numpy())
        rows.append(
            guess.assign(plain=model.part("baseline").predict(history, hidden["item"]).rating)
        )
    cells = pd.concat(rows)
    assert ((cells.rating - cells.truth) ** 2).mean() < 0.97 * (
        (cells.plain - cells.truth) ** 2
    ).mean()
    assert 0.75 < cells.truth.between(cells.low, cells.high).mean() < 0.85
    bands = cells.assign(liked=cells.truth >= 4).groupby(pd.qcut(cells.p_like, 4), observed=True)
    assert (bands.p_like.mean() - bands.liked.mean()).abs().max() < 0.08


def test_default_diversity_makes_lists_less_alike(model, histories):
    def alike(**options):
        lists = (picks(model, history, **options) for history in histories)
        return np.mean([model.similarity(items).mean() for items in lists])

    assert alike(diversity=0.6) < alike() < alike(diversity=0)


def test_the_dial_moves_popularity_and_keeps_quality(model, histories):
    def turned(adventure):
        lists = pd.concat(model.recommend(history, adventure=adventure) for history in histories)
        return fame(model, lists["item"]), lists["rating"].mean()

    (safe, _), (usual, stars), (gems, gem_stars) = map(turned, (0, engine.ADVENTURE, 1))
    assert safe > usual > 2 * gems
    assert gem_stars > stars - 0.1


def test_a_narrow_filter_still_fills_the_list(model, titles, histories):
    found = titles.set_index("item").loc[
        picks(model, histories[0], genres=["Western"], years=(None, 1995))
    ]
    assert len(found) == 10
    assert found["genres"].str.contains("Western").all()
    assert found["year"].max() <= 1995


def test_no_ratings_give_well_loved_varied_titles(model, titles):
    found = model.recommend({}, 10)
    genres = titles.set_index("item").loc[found["item"], "genres"].str.split("|").explode()
    assert found["rating"].mean() > 4.1
    assert genres.nunique() >= 8
    assert model.predict({}, found["item"])["thin"].eq("history").all()


def test_one_rating_shows_in_the_picks(model, titles):
    def share(name, genre):
        found = picks(model, {item_named(titles, name): 5})
        return titles.set_index("item").loc[found, "genres"].str.contains(genre).sum()

    assert share("Toy Story", "Animation") >= 3 > share("Shining, The", "Animation")
    assert share("Shining, The", "Horror") > share("Toy Story", "Horror")


@pytest.mark.parametrize("stars", [0.5, 3, 5])
def test_equal_ratings_move_the_level_and_still_give_a_list(model, histories, stars):
    history = dict.fromkeys(histories[0], stars)
    guess = model.predict(history, model.items[::50])
    assert np.isfinite(guess[["rating", "low", "high", "p_like"]].to_numpy()).all()
    assert abs(guess["rating"].mean() - stars) < 0.8
    assert len(picks(model, history)) == 10


def test_only_dislikes_steer_away_and_are_never_a_reason(model, titles):
    hated = [item_named(titles, name) for name in ("Scream", "Scream 2", "Friday the 13th")]
    history = dict.fromkeys(hated, 0.5)
    found = picks(model, history)
    assert not any(reason.because for reason in model.reasons(model.person(history), found))
    assert not titles.set_index("item").loc[found, "genres"].str.contains("Horror").any()


def test_someone_who_has_seen_1354_of_1644_titles(ratings, titles):
    kept = ratings["item"].value_counts().index[:1644]
    small = engine.fit(ratings[ratings["item"].isin(kept)], titles[titles["item"].isin(kept)])
    history = ratings.groupby("item")["rating"].mean()[kept[:1354]].to_dict()
    found = small.recommend(history, 1000)
    assert sorted(found["item"]) == sorted(kept[1354:])
    assert found["rating"][:10].mean() > found["rating"].mean() + 0.2


def test_one_five_star_rating_does_not_top_lists(model, histories):
    for adventure in (None, 1):
        assert not any(ONE_FAN in picks(model, h, adventure=adventure) for h in [{}, *histories])
    assert model.predict({}, [ONE_FAN])["rating"][0] < 4.2


def test_an_unrated_title_is_predicted_from_content_and_can_be_picked(model, titles):
    kin = [item_named(titles, name) for name in ("Toy Story", "Toy Story 2", "Finding Nemo")]
    others = [item_named(titles, name) for name in ("Seven (a.k.a. Se7en)", "Fargo", "Heat")]
    fan = dict.fromkeys(kin, 5) | dict.fromkeys(others, 2)
    foe = dict.fromkeys(kin, 2) | dict.fromkeys(others, 5)
    liked, disliked = (model.predict(history, [CLONE]).iloc[0] for history in (fan, foe))
    assert liked.rating > disliked.rating + 0.5
    assert liked.thin == "title"
    assert CLONE in picks(model, fan, 30)
    assert CLONE not in picks(model, foe, 30)


def test_a_server_with_no_corpus_learns_from_its_members():
    members, titles = made_up(raters=6, each=20)
    empty = engine.fit(members[:0], titles)
    assert len(picks(empty, {1000: 5})) == 10
    learned = engine.refit(empty, members, titles)
    means = members.groupby("item")["rating"].mean()
    assert np.corrcoef(learned.predict({}, means.index)["rating"], means)[0, 1] > 0.7


def test_unknown_ids_only_hint_at_generosity(model, histories):
    history = histories[0]
    strangers = {"tt0000001": 4, -5: 3.5}
    assert len(set(picks(model, history)) & set(picks(model, history | strangers))) >= 9
    assert np.isfinite(model.predict(strangers, ["nothing", UNRATED])["rating"]).all()


def test_a_member_who_rates_5000_titles_at_random_barely_moves_others_picks(
    model, titles, histories
):
    rng = np.random.default_rng(0)
    noise = {"item": rng.choice(model.items, 5000, False), "rating": rng.integers(1, 11, 5000) / 2}
    clean = engine.refit(model, pd.DataFrame(columns=["user", "item", "rating"]), titles)
    spoiled = engine.refit(model, pd.DataFrame(noise).assign(user=1), titles)
    kept = [len(set(picks(clean, h)) & set(picks(spoiled, h))) for h in histories]
    assert np.mean(kept) > 9.3


def test_watched_titles_are_a_weak_signal_and_never_a_rating(model, titles):
    seen = [item_named(titles, name) for name in ("Toy Story", "Aladdin", "Lion King, The")]
    watched = picks(model, {}, seen=seen)
    assert not set(seen) & set(watched)
    likeness = model.similarity([*seen, *watched, *picks(model, {})])[:3]
    assert likeness[:, 3:13].mean() > likeness[:, 13:].mean() + 0.03
    levels = [
        model.predict(history, model.items[::50], **marks)["rating"].mean()
        for history, marks in (({}, {}), ({}, {"seen": seen}), (dict.fromkeys(seen, 5), {}))
    ]
    assert abs(levels[1] - levels[0]) < (levels[2] - levels[0]) / 3


def test_a_members_stored_rating_does_not_predict_itself(model, titles, newcomers):
    user = newcomers["user"].iloc[0]
    own = pd.concat(
        [newcomers[newcomers["user"] == user], pd.DataFrame([{"user": user, "item": UNRATED}])]
    )
    guesses = []
    for stars in (0.5, 5):
        refitted = engine.refit(model, own.fillna({"rating": stars}), titles)
        history = history_of(own.dropna(), user)
        guesses.append(
            [refitted.predict(history, [UNRATED], who)["rating"][0] for who in (user, None)]
        )
    (low, low_leaked), (high, high_leaked) = guesses
    assert abs(high - low) < 0.1 * (high_leaked - low_leaked)


def test_a_saved_model_answers_the_same_and_damage_is_noticed(model, histories, tmp_path):
    engine.save(model, tmp_path / "model")
    loaded = engine.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.recommend(histories[0]), model.recommend(histories[0]))
    damaged = max((tmp_path / "model").glob("*.npy"), key=lambda path: path.stat().st_size)
    with damaged.open("r+b") as file:
        file.seek(-1, 2)
        last = file.read(1)[0]
        file.seek(-1, 2)
        file.write(bytes([last ^ 1]))
    with pytest.raises(engine.ModelFileError, match="damaged"):
        engine.load(tmp_path / "model")
