"""Choosing what to ask a newcomer: titles they have probably seen, whose ratings tell the most.

    worth = chance seen ** 2 * novelty * what it tells of their stars * and of their viewing

The chance comes from regressing who-saw-what on the answers so far, which is the only use made of
"haven't seen". Novelty is 1 less the closest correlation with a title already asked, which keeps
one saga from filling the screens. The last two are the variance that an answer would remove from
predictions for other titles (A-optimal design): in the rating factors, and in a low-rank model of
who watches what. Each question is assumed answered before the next is chosen.
Memory: 300 squared floats an audience.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats, Ints, Mask, top
from engine.dataset import History, Items
from engine.hybrid.audience import Audience
from engine.hybrid.model import Hybrid

PER_SCREEN = 3
SCREENS = 5

_ASKABLE = 300  # the most-rated titles
_VIEWING_RANK = 12
_VIEWING_NOISE = 0.5
_ANSWER_NOISE = 0.15
_UNSEEN_WEIGHT = 0.3  # people skip titles for many reasons, so it says less than "seen"


@dataclass(frozen=True, eq=False)
class _Survey:
    """An audience's askable titles, and how watching one goes with watching another.

    `share_seen` is (titles,), `covariance` (titles, titles) and `viewing` (titles, rank).
    """

    titles: Ints
    share_seen: Floats
    covariance: Floats
    viewing: Floats
    anime: bool

    @classmethod
    def of(cls, model: Hybrid, audience: Audience) -> Self:
        counts = np.where(model.catalogue.adult, 0, audience.parts.baseline.counts)
        titles = top(counts.astype(float), _ASKABLE)
        titles = titles[counts[titles] > 0]
        rated = audience.parts.ubcf.by_title[titles]
        seen = np.zeros(rated.shape, np.float32)
        seen[np.arange(len(titles)).repeat(np.diff(rated.indptr)), rated.indices] = 1
        seen = seen[:, seen.any(axis=0)]
        raters = max(seen.shape[1], 1)
        share = seen.sum(axis=1) / raters
        # Someone who has seen everything says little about what goes with what.
        damped = seen / np.sqrt(seen.sum(axis=0))
        damped -= damped.sum(axis=1, keepdims=True) / raters
        sizes, directions = np.linalg.eigh(damped @ damped.T)
        sizes = sizes.clip(0) * len(titles) / (sizes.sum() + 1e-9)
        viewing = (directions * np.sqrt(sizes))[:, -_VIEWING_RANK:]
        covariance = seen @ seen.T / raters - np.outer(share, share)
        anime = counts @ model.catalogue.anime > counts.sum() / 2
        return cls(titles, share, covariance, viewing.astype(float), bool(anime))

    def chances(self, answered: Ints, seen: Floats) -> Floats:
        """Give the chance that each title has been seen, from whether those answered were."""
        among = self.covariance[np.ix_(answered, answered)] + _ANSWER_NOISE * np.eye(len(answered))
        surprise = np.linalg.solve(among, seen - self.share_seen[answered])
        return (self.share_seen + surprise @ self.covariance[answered]).clip(0.01, 0.99)

    def novelty(self, asked: Mask) -> Floats:
        """Say how unlike every asked title each one is, from 0 to 1."""
        spread = np.sqrt(self.covariance.diagonal().clip(1e-6))
        correlation = self.covariance[asked] / spread / spread[asked, None]
        return (1 - correlation.max(axis=0, initial=0)).clip(0.01)


@dataclass(eq=False)
class _Doubt:
    """A Gaussian belief about a person, which the answer about title j probes along `probes[j]`.

    `stakes` is the second moment of the titles that will be predicted from the belief.
    """

    covariance: Floats
    probes: Floats
    noise: Floats
    stakes: Floats

    def gains(self) -> Floats:
        """Give the variance of later predictions that each answer would remove."""
        pulls = self.probes @ self.covariance
        removed = (pulls @ self.stakes * pulls).sum(axis=1)
        return removed / ((pulls * self.probes).sum(axis=1) + self.noise)

    def expect(self, title: int, chance: float) -> None:
        """Shrink the doubt as an answer would, were it to come with that chance."""
        pull = self.covariance @ self.probes[title]
        variance = pull @ self.probes[title] + self.noise[title]
        self.covariance = self.covariance - chance * np.outer(pull, pull) / variance


# Weak, so that a model which has been swapped out can be freed.
_SURVEYS: WeakKeyDictionary[Hybrid, list[_Survey]] = WeakKeyDictionary()


def sections(model: Hybrid) -> set[bool]:
    """Say what there is to ask about: False stands for films, and True for anime."""
    return {survey.anime for survey in _surveys(model) if len(survey.titles)}


def next_questions(
    model: Hybrid,
    history: History,
    unseen: Items = (),
    count: int = PER_SCREEN,
    *,
    anime: bool = False,
    seen: Items = (),
    skip: Items = (),
    user: Hashable = None,
) -> list[Any]:
    """Choose up to `count` items to ask about, none that is rated, `unseen`, `seen` or in `skip`.

    They are anime or not as asked, unless the model knows only the other sort.
    """
    surveys, ids = _surveys(model), model.catalogue.ids
    index = next((at for at, survey in enumerate(surveys) if survey.anime == anime), 0)
    survey = surveys[index]
    watched = np.isin(survey.titles, ids.known([*history, *seen]))
    answered = watched | np.isin(survey.titles, ids.known(unseen))
    asked = answered | np.isin(survey.titles, ids.known(skip))
    if asked.all():
        return []
    chances = survey.chances(np.flatnonzero(answered), watched[answered].astype(float))
    stars = _doubt_about_stars(model, index, history, user)
    viewing = _doubt_about_viewing(survey, np.where(watched, 1, answered * _UNSEEN_WEIGHT), chances)
    chosen = []
    for _ in range(min(count, (~asked).sum())):
        worth = chances**2 * survey.novelty(asked) * stars.gains() * viewing.gains()
        best = int(np.where(asked, -1, worth).argmax())
        asked[best] = True
        chosen.append(best)
        stars.expect(best, chances[best])
        viewing.expect(best, chances[best] + _UNSEEN_WEIGHT * (1 - chances[best]))
    return list(model.items[survey.titles[chosen]].tolist())


def _surveys(model: Hybrid) -> list[_Survey]:
    if model not in _SURVEYS:
        _SURVEYS[model] = [_Survey.of(model, audience) for audience in model.audiences]
    return _SURVEYS[model]


def _doubt_about_stars(model: Hybrid, index: int, history: History, user: Hashable) -> _Doubt:
    titles, parts = _surveys(model)[index].titles, model.audiences[index].parts
    factors, taste = parts.factors, model.person(history, user).readings[index].taste
    probes = factors.means[titles].astype(float)
    probes[:, 0] = 1
    # Any rating shows how generous someone is, so only the factors count toward the choice.
    stakes = (probes.T * parts.baseline.counts[titles]) @ probes
    stakes[0] = stakes[:, 0] = 0
    noise = taste.noise / factors.steadiness[titles] + factors.doubts[titles]
    return _Doubt(taste.covariance, probes, noise, stakes)


def _doubt_about_viewing(survey: _Survey, evidence: Floats, chances: Floats) -> _Doubt:
    probes = survey.viewing
    precision = np.eye(probes.shape[1]) + (probes.T * evidence) @ probes / _VIEWING_NOISE
    noise = np.full(len(probes), _VIEWING_NOISE)
    return _Doubt(np.linalg.inv(precision), probes, noise, (probes.T * chances) @ probes)
