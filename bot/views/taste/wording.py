"""A decision tree in plain words, unescaped."""

import math

from bot.services.rules import Rule, Rules, Worth
from bot.views import text
from engine.models.tree import Question

# For each number: how to say at least, at most, between and exactly.
_RANGES = {
    "year": ("from {} on", "up to {}", "from {} to {}", "from {}"),
    "runtime": ("{} minutes or more", "up to {} minutes", "{} to {} minutes", "{} minutes"),
    "episodes": ("{} episodes or more", "up to {} episodes", "{} to {} episodes", "{} episodes"),
}


def question(asked: Question) -> str:
    """Word one question: "Drama?" or "From 1995 on?"."""
    return _sentence(conditions(((asked, True),))) + "?"


def conditions(path: tuple[tuple[Question, bool], ...]) -> str:
    """Word the answers on a path, joining those about one number into a range."""
    labelled = sorted((not yes, asked.label) for asked, yes in path if asked.label)
    parts = [f"not {label}" if negative else label for negative, label in labelled]
    for facet, (at_least, at_most, between, exactly) in _RANGES.items():
        cuts = [(math.floor(asked.threshold), yes) for asked, yes in path if asked.facet == facet]
        low = max((cut + 1 for cut, above in cuts if above), default=None)
        high = min((cut for cut, above in cuts if not above), default=None)
        if low is not None and high is not None:
            parts.append((exactly if low == high else between).format(low, high))
        elif cuts:
            parts.append(at_most.format(high) if low is None else at_least.format(low))
    return _sentence(", ".join(parts) or "everything")


def rule(found: Rule) -> str:
    """Word a rule with the count behind it: "Drama, up to 1994: 31 of 40"."""
    leaf = found.leaf
    return f"{conditions(found.path)}: {max(leaf.high, leaf.low):,} of {leaf.high + leaf.low:,}"


def classes(rules: Rules) -> tuple[str, str]:
    """Name the high class and the low one."""
    line = f"{rules.high_from:g}★"
    return line if rules.high_from == 5 else f"{line} or more", f"under {line}"


def verdict(rules: Rules) -> str:
    """Set the tree's cross-validated accuracy beside the always-guess rate."""
    confusion = rules.confusion
    judgement = {
        Worth.BETTER: "",
        Worth.TOO_CLOSE: " That gap could be luck.",
        Worth.NO_BETTER: " So it is no better than guessing, and its rules may be chance.",
    }[rules.worth]
    return (
        f"Tested on ratings it had not seen, the tree is right {confusion.accuracy:.0%} of the "
        f"time. Always guessing one answer gets {confusion.majority_rate:.0%}.{judgement}"
    )


def gap(stars: float) -> str:
    """Write a difference in stars with its sign, and none on a zero."""
    return f"{round(stars, 1):+.1f}".replace("-", "−") if round(stars, 1) else "0.0"


def _sentence(words: str) -> str:
    return text.plain(words[:1].upper() + words[1:], 200)
