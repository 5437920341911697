"""Finding the few titles worth comparing with a name, without looking at the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from data.catalogue.names import plain, standard
from data.catalogue.title import Title

# "^" opens a name, so that a match at the start shares one more trigram than a match inside.
_ALPHABET = b"^ abcdefghijklmnopqrstuvwxyz0123456789"
_CODES = bytes.maketrans(_ALPHABET, bytes(range(len(_ALPHABET))))
_BASE = len(_ALPHABET)
_SHORT = 12  # one slip can spoil most trigrams of a key this long or shorter


def _trigrams(text: str) -> NDArray[np.uint16]:
    codes = np.frombuffer(text.encode().translate(_CODES), np.uint8).astype(np.uint16)
    return (codes[:-2] * _BASE + codes[1:-1]) * _BASE + codes[2:]


class NameIndex:
    """Every name of some titles, by key and by trigram.

    Each name is entered in its plain form and, where that differs, its standard form.
    """

    def __init__(self, titles: Iterable[Title], fame: Callable[[Title], float]) -> None:
        self._by_key: dict[str, tuple[int, ...]] = {}
        forms: list[str] = []
        entered, counts = [], []
        for title in titles:
            before = len(forms)
            for name in title.names:
                forms += self._enter(name, title.id)
            entered.append(title)
            counts.append(len(forms) - before)
        self._ids = np.repeat(np.array([title.id for title in entered], np.int32), counts)
        self._years = np.repeat(np.array([title.year or 0 for title in entered], np.int32), counts)
        self._fame = np.repeat(np.array([fame(title) for title in entered], np.float32), counts)
        self._lengths = np.fromiter(map(len, forms), np.int32, len(forms))
        self._short_keys: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for key in self._by_key:
            if len(key) <= _SHORT:
                self._short_keys[key[:1], len(key)].append(key)
        self._index_trigrams(forms)

    def _enter(self, name: str, title_id: int) -> tuple[str, ...]:
        """File a name under its key, and give its forms."""
        form = plain(name)
        short = standard(form)
        key = short.replace(" ", "")
        self._by_key[key] = (*self._by_key.get(key, ()), title_id)
        return (form,) if short == form else (form, short)

    def _index_trigrams(self, forms: list[str]) -> None:
        grams = _trigrams("^ " + " ^ ".join(forms) + " ^ ")
        entries = np.repeat(np.arange(len(forms), dtype=np.int32), self._lengths + 3)
        grams = grams[: len(entries)]
        order = np.argsort(grams, kind="stable")
        grams, entries = grams[order], entries[order]
        first = np.ones(len(grams), bool)
        first[1:] = (grams[1:] != grams[:-1]) | (entries[1:] != entries[:-1])
        self._postings = entries[first]
        self._starts = np.zeros(_BASE**3 + 1, np.int32)
        np.cumsum(np.bincount(grams[first], minlength=_BASE**3), out=self._starts[1:])

    def named(self, key: str) -> tuple[int, ...]:
        """Give the ids of the titles with a name that has this key."""
        return self._by_key.get(key, ())

    def misspelt(self, key: str) -> list[int]:
        """Give the ids of the titles with a short name one slip away from this key."""
        return [
            title_id
            for length in range(len(key) - 1, len(key) + 2)
            for near, _, _ in process.extract(
                key,
                self._short_keys.get((key[:1], length), ()),
                scorer=OSA.distance,
                score_cutoff=1,
                limit=None,
            )
            for title_id in self._by_key[near]
        ]

    def resembling(self, form: str, limit: int, years: range | None = None) -> list[int]:
        """Give the ids behind the `limit` names with most of `form`'s trigrams, best first.

        Among equals, well-known titles and names with little left over come first.
        """
        grams = set(_trigrams(f"^ {form}").tolist())
        if not grams:
            return []
        starts, postings = self._starts, self._postings
        found = np.concatenate([postings[starts[gram] : starts[gram + 1]] for gram in grams])
        shared = np.zeros(len(self._ids) + 1, np.uint16)  # narrower than bincount's, so quicker
        np.add.at(shared, found, np.uint16(1))
        if years is None:
            entries = np.flatnonzero(shared > int(shared.max() * 0.4))
        else:
            entries = np.flatnonzero(shared > len(grams) // 5)
            year = self._years[entries]
            entries = entries[(year >= years.start) & (year < years.stop)]
        count = shared[entries].astype(float)
        promise = (
            count / len(grams) + 0.25 * self._fame[entries] + 0.15 * count / self._lengths[entries]
        )
        if len(entries) > limit:
            best = np.argpartition(-promise, limit)[:limit]
            entries, promise = entries[best], promise[best]
        return self._ids[entries[np.argsort(-promise, kind="stable")]].tolist()
