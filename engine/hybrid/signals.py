"""What the ranker is told about each candidate, and how candidates are found."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.hybrid.parts import NEARBY_YEARS
from engine.hybrid.reading import Closeness, Reading

CANDIDATES = 150
# Each signal's source, and its weights for an empty and a long history before any are learned.
SIGNALS = (
    ("history", -0.10, 0.30),  # sharp EASE on what was watched
    ("history", -0.05, 0.05),  # ... and on what was enjoyed
    ("history", 0.25, 0.50),  # broad EASE on what was watched
    ("history", 0.10, 0.05),  # ... and on what was enjoyed
    ("history", 0.00, 0.25),  # SVD
    ("history", 0.10, 0.30),  # mean likeness of audience
    ("history", 0.10, 0.25),  # greatest likeness of audience
    ("raters", 0.60, 0.65),
    ("content", 0.10, 0.35),  # kinship
    ("content", 0.00, 0.10),  # mean likeness of content
    ("content", 0.05, 0.10),  # greatest likeness of content
    ("era", 0.25, 0.30),  # how much they watch from those years
    ("era", 0.00, -0.10),  # newer than anything they have watched
    ("popularity", 0.40, -0.15),
    ("popularity", 0.05, 0.20),  # ... for someone who watches hits
    ("stars", 0.40, 0.35),  # above their usual rating
    ("stars", 0.10, 0.15),  # the part of that which is their own taste
)


# The signals that are blank for a title nobody has rated yet.
NEEDS_RATINGS = np.array([0, 1, 2, 3, 4, 7, 11, 12, 13, 14])
_FIRST_LOOK = np.array([0.3, 0.3, 0.2, 0.2], np.float32)


def promise(reading: Reading) -> Floats:
    """(titles,): a quick, positive score that decides which titles get a closer look."""
    titles, slots = reading.parts.core
    quick = np.add(reading.parts.fame, reading.votes, dtype=np.float32)
    quick[titles] += np.maximum(_FIRST_LOOK @ reading.associations, 0).take(slots)
    return quick


@np.errstate(invalid="ignore")  # OpenBLAS can raise the flag on very short, finite vectors
def signals(
    reading: Reading, titles: Ints, closeness: Closeness, stars: Floats, taste: Floats
) -> Floats:
    """Return (signals, titles), given the titles' stars and the taste term within them."""
    parts, inputs = reading.parts, reading.inputs
    watched = np.maximum(inputs.watched, 0).astype(np.float32)
    count = float(watched.sum())
    shares = watched / max(count, 1)
    projected = (
        parts.embedding.take(titles, axis=0)[:, :24]
        @ (watched @ parts.embedding.take(inputs.titles, axis=0))[:24]
    )
    years, own_years = parts.years[titles], parts.years[inputs.titles]
    eras = watched @ NEARBY_YEARS.take(own_years, axis=0)
    popularity = parts.popularity[titles]
    wanted = slice(None) if watched.all() else watched > 0
    values = np.empty((len(SIGNALS), len(titles)), np.float32)
    values[:4] = reading.associations.take(parts.slots[titles], axis=1)
    values[4] = projected / (np.abs(projected).max(initial=0) + 1e-9)
    values[:5] = np.arcsinh(8 * values[:5])
    values[5] = 3 * closeness.audience @ shares
    values[6] = 3 * closeness.audience[:, wanted].max(axis=1, initial=0)
    values[7] = np.log(reading.votes[titles] + 0.02)
    values[8] = np.log(closeness.kinship @ shares + 0.002)
    values[9] = 6 * closeness.content @ shares
    values[10] = 2 * closeness.content[:, wanted].max(axis=1, initial=0)
    values[11] = np.log((eras[years] / parts.eras[years] + 3) / (count + 3))
    values[12] = np.minimum(np.maximum(years - own_years.max(initial=0), 0), 4) / 2
    values[13] = popularity
    values[14] = popularity * (shares @ (parts.popularity[inputs.titles] - parts.usual_popularity))
    values[15] = stars - reading.usual_stars
    values[16] = taste
    return values
