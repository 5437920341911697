"""Public rating sets: reading them, fetching them and keeping them installed."""

from data.corpora.folder import Corpus, fingerprint, installed, load_ratings
from data.corpora.published import from_movielens_frame
from data.corpora.rating_set import RatingSet
from data.corpora.readers import read

__all__ = [
    "Corpus",
    "RatingSet",
    "fingerprint",
    "from_movielens_frame",
    "installed",
    "load_ratings",
    "read",
]
