"""How well the group rule chooses, what fairness does, and how quick a shortlist is.

    python benchmarks/groups.py DATA

DATA holds the folders ml-latest-small, anime and, for the timing, ml-32m-titles. Groups are four
raters who were left out of the fit, with 15 ratings each shown. They choose among the titles that
all four have hidden ratings for, so the night's outcome is known.
"""

import argparse
import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from benchmarks.club import by_rater
from benchmarks.synthetic import SHARED
from bot.services.nights import shortlist
from bot.services.nights.steps import SUGGESTIONS
from data import corpora
from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.series import series_order
from data.catalogue.title import Title
from data.store.tastes import Taste
from engine import ballots, groups
from engine.evaluation.splits import Protocol, split

# Each set's folder, and the highest rating that counts as unhappy.
SETS = {"films": ("ml-latest-small", 2.5), "anime": ("anime", 5)}
GROUPS, SIZE, FEWEST_HIDDEN, FEWEST_TITLES = 1500, 4, 100, 10
NIGHTS, CLUBS, FEWEST_FOR_A_CLUB = 10, 500, 40
MOST_DRAWS = 200_000
TIMED_GUESTS, TIMED_RUNS = 25, 9


@dataclass(frozen=True)
class Group:
    """Four raters, the titles that they may choose among, and their (raters, titles) ratings."""

    guests: list[groups.Guest]
    items: list[int]
    truth: np.ndarray


class Trial:
    """One rating set, split and fitted."""

    def __init__(self, folder: Path, seed: int) -> None:
        rated = corpora.read(folder)
        [part] = split(rated.ratings, Protocol.GIVEN_N, seed=seed, given=15)
        self.model = engine.fit(part.train, rated.frame(), scale=rated.scale)
        self.seed, self.popularity = seed, part.train["item"].value_counts()
        shown, hidden = by_rater(part.shown), by_rater(part.hidden)
        self.raters = [
            (groups.Guest(shown[user]), known)
            for user, known in hidden.items()
            if len(known) >= FEWEST_HIDDEN
        ]

    def groups(self, fewest_titles: int) -> Iterator[Group]:
        """Draw groups at random, and yield those with enough titles in common."""
        rng = np.random.default_rng(self.seed)
        for _ in range(MOST_DRAWS):
            four = [self.raters[at] for at in rng.choice(len(self.raters), SIZE, replace=False)]
            items = sorted(set(four[0][1]).intersection(*(hidden for _, hidden in four[1:])))
            if len(items) >= fewest_titles:
                truth = np.array([[hidden[item] for item in items] for _, hidden in four])
                yield Group([guest for guest, _ in four], items, truth)


def single_nights(trial: Trial, unhappy: float) -> dict[str, float]:
    """Compare the group rule's first choice with the most-rated title."""
    ours, popular = [], []
    for group in islice(trial.groups(FEWEST_TITLES), GROUPS):
        appraisal = groups.appraise(trial.model, group.guests, group.items)
        ours.append(group.truth[:, appraisal.ranking([1] * SIZE)[0]])
        popular.append(group.truth[:, trial.popularity.reindex(group.items, fill_value=0).argmax()])
    upset, usually = (np.min(chosen, axis=1) <= unhappy for chosen in (ours, popular))
    return {
        "groups": len(ours),
        "unhappy": upset.mean(),
        "unhappy_popular": usually.mean(),
        "unhappy_vs_popular": upset.mean() / usually.mean(),
        "mean_rating": np.mean(ours),
        "mean_rating_popular": np.mean(popular),
    }


def season(
    model: engine.Hybrid, group: Group, appraisal: groups.Appraisal, fair: bool, voting: bool
) -> np.ndarray:
    """Play ten nights and give each member's mean rating of the winners.

    A member ranks each shortlist as they really rated it, as if they knew their own mind. Without
    `voting`, the group watches the head of the shortlist whatever their ballots say.
    """
    losses: list[list[float]] = [[] for _ in group.guests]
    winners: list[int] = []
    stars = group.truth * 5 / model.scale[1]
    for _ in range(NIGHTS):
        weights = [groups.weight_after(lost) if fair else 1.0 for lost in losses]
        unseen = np.setdiff1d(np.arange(len(group.items)), winners)
        items = [group.items[at] for at in unseen]
        left = groups.Appraisal(
            items, appraisal.stars[:, unseen], appraisal.lifts[unseen], appraisal.voices
        )
        ranked = left.ranking(weights)
        varied = groups.varied(
            model, [items[at] for at in ranked], left.worth(weights)[ranked], SUGGESTIONS
        )
        listed = unseen[ranked[varied]]
        cast = [
            ballots.Ballot(np.lexsort((-guessed, -real)).tolist())
            for real, guessed in zip(stars[:, listed], appraisal.stars[:, listed], strict=True)
        ]
        winner = ballots.count(cast, appraisal.group_stars[listed]).order[0] if voting else 0
        winners.append(listed[winner])
        given = stars[:, listed[winner]]
        for lost, ballot, own in zip(losses, cast, given, strict=True):
            lost.insert(
                0, groups.after_the_show(ballots.disappointment(ballot, winner), own, given.max())
            )
    return group.truth[:, winners].mean(axis=1)


def fairness(trial: Trial) -> dict[str, float]:
    """Play the same clubs' seasons with fairness and without."""
    clubs = [
        (group, groups.appraise(trial.model, group.guests, group.items))
        for group in islice(trial.groups(FEWEST_FOR_A_CLUB), CLUBS)
    ]
    figures = {"clubs": len(clubs)}
    for name, voting in (("", False), ("_when_voting", True)):
        means = [
            [season(trial.model, *club, fair, voting) for fair in (False, True)] for club in clubs
        ]
        gain, change = np.diff(np.min(means, axis=2)), np.diff(np.mean(means, axis=2))
        figures |= {
            f"worst_off_gain{name}": gain.mean(),
            f"worst_off_gain_error{name}": gain.std() / np.sqrt(len(gain)),
            f"group_mean_change{name}": change.mean(),
        }
    return figures


def shortlist_ms(data: Path) -> dict[str, float]:
    """Time the bot's own shortlist for real raters' whole histories, on the large catalogue."""
    rated = corpora.read(data / SETS["films"][0])
    rows = pd.read_csv(data / "ml-32m-titles" / "movies.csv").itertuples(index=False)
    catalogue = Catalogue(
        Title(item, *names.split_year(name), genres=tuple(genres.split("|")))
        for item, name, genres in rows
    )
    ratings = rated.ratings[rated.ratings["item"].isin([title.id for title in catalogue])]
    model = engine.fit(ratings, catalogue.frame())
    series_order(catalogue)  # the bot builds this at start
    tastes = [Taste(-1 - at, history) for at, history in enumerate(by_rater(ratings).values())]
    times = []
    for run in range(TIMED_RUNS):
        guests = tastes[run * TIMED_GUESTS : (run + 1) * TIMED_GUESTS]
        brief = shortlist.Brief(guests, {taste.member_id for taste in guests})
        start = time.perf_counter()
        shortlist.build(model, catalogue, brief, SUGGESTIONS)
        times.append(1000 * (time.perf_counter() - start))
    return {
        "titles": len(catalogue),
        "shortlist_ms": statistics.median(times),
        "slowest_ms": max(times),
    }


def rounded(figures: dict[str, float]) -> dict[str, float]:
    """Make figures fit for JSON."""
    return {name: round(float(value), 4) for name, value in figures.items()}


def main() -> None:
    """Print a line of JSON for each part, and then the headline figures."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=SHARED / "data")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["choice", "speed"])
    options = parser.parse_args()
    headline: dict[str, float] = {}
    if options.only != "choice":
        headline |= shortlist_ms(options.data)
    for name, (folder, unhappy) in SETS.items() if options.only != "speed" else ():
        trial = Trial(options.data / folder, options.seed)
        figures = single_nights(trial, unhappy) | fairness(trial)
        print(json.dumps({"data": folder, **rounded(figures)}), flush=True)
        for key in ("unhappy_vs_popular", "worst_off_gain", "group_mean_change"):
            headline[f"{key}_{name}"] = figures[key]
    print(json.dumps(rounded(headline)))


if __name__ == "__main__":
    main()
