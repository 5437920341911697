"""What an evaluation is to try, and the text that asks for it."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from engine.evaluation.splits import Protocol
from engine.methods import METHODS, MIXES, members, parameters_of

HYBRID = "hybrid"
PARTS = "parts"
MOST_FOLDS = 50
_CLASSIC = (*METHODS, *MIXES)
GROUPS = {
    "usual": (HYBRID, PARTS, *(n for n in _CLASSIC if n in MIXES or not METHODS[n].slow)),
    "all": (HYBRID, PARTS, *_CLASSIC),
}
SWEEPS = {
    "k": "svd:k=5,10,20,30,40,50",
    "neighbours": "ubcf:neighbours=5,10,25,50,100,200",
    "lambda": "cbf-mmr:lambda=0.1,0.3,0.5,0.7,0.9,1",
}


@dataclass(frozen=True)
class Entry:
    """A method and its parameters, as written in `label`: "svd" or "svd:k=20,clip=false"."""

    label: str
    method: str
    parameters: Mapping[str, Any]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read an entry, refusing an unknown method or parameter before any work is done."""
        label = "".join(text.split()).lower()
        method, _, settings = label.partition(":")
        defaults = {} if method in {HYBRID, PARTS} else parameters_of(method)
        defaults |= {"clip": True} | ({"lambda": 0.7} if "diversity" in defaults else {})
        for internal in ("seed", "offsets"):  # the plan has the seed, and offsets are an array
            defaults.pop(internal, None)
        parameters = {}
        for setting in filter(None, settings.split(",")):
            name, _, value = setting.partition("=")
            if name not in defaults:
                raise ValueError(
                    f"{method} has no parameter {name!r}; it has {', '.join(defaults)}"
                )
            parameters[name] = _value(name, value, defaults[name])
        if "lambda" in parameters:
            if not 0 <= (weight := parameters.pop("lambda")) <= 1:
                raise ValueError(f"lambda must be from 0 to 1, not {weight:g}")
            parameters["diversity"] = 1 - weight
        return cls(label, method, parameters)

    @property
    def slow(self) -> bool:
        """Whether only a sample of the raters is to be tested."""
        classic = self.method not in {HYBRID, PARTS}
        return classic and any(METHODS[name].slow for name in members(self.method))


@dataclass(frozen=True)
class Sweep:
    """One method at several values of one parameter."""

    method: str
    parameter: str
    entries: Mapping[float, Entry]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a name from SWEEPS, or text such as "svd:k=5,10,20"."""
        text = "".join(text.split()).lower()
        head, _, values = SWEEPS.get(text, text).partition("=")
        method, _, parameter = head.partition(":")
        if not (parameter and values):
            raise ValueError(
                f"unknown sweep {text!r}; choose from {', '.join(SWEEPS)}, or write one as "
                "svd:k=5,10,20"
            )
        entries = {_value(parameter, v, 0.0): Entry.parse(f"{head}={v}") for v in values.split(",")}
        return cls(method, parameter, dict(sorted(entries.items())))


def _value(name: str, text: str, default: Any) -> Any:
    """Read a value as the type of the parameter's default, where None stands for a number."""
    if isinstance(default, str):
        return text
    if isinstance(default, bool):
        if text not in {"true", "false"}:
            raise ValueError(f"{name} must be true or false, not {text!r}")
        return text == "true"
    whole = isinstance(default, int)
    with suppress(ValueError):
        if math.isfinite(number := int(text) if whole else float(text)):
            return number
    raise ValueError(f"{name} must be a {'whole ' if whole else ''}number, not {text!r}")


def read_protocol(text: str) -> dict[str, Any]:
    """Turn "hold-out", "10-fold", "given-5" and the like into a plan's fields."""
    word = re.sub(r"[-_\s]", "", text.lower())
    if folds := re.fullmatch(r"(\d+)fold", word):
        return {"protocol": Protocol.K_FOLD, "folds": int(folds[1])}
    if given := re.fullmatch(r"given(\d+)", word):
        return {"protocol": Protocol.GIVEN_N, "given": int(given[1])}
    for protocol in Protocol:
        if word in {protocol.replace("-", ""), protocol.removeprefix("by-")}:
            return {"protocol": protocol}
    raise ValueError(
        f"unknown protocol {text!r}; choose from {', '.join(Protocol)}, or give the number, as in "
        "10-fold or given-5"
    )


@dataclass(frozen=True)
class Plan:
    """The choices behind an evaluation. The others are compared with the first method.

    `methods` holds entries and names from GROUPS; "parts" stands for each part of the hybrid.
    A figure that rests on fewer than `quorum` raters is withheld.
    """

    methods: tuple[str, ...] = ("usual",)
    sweeps: tuple[str, ...] = ()
    protocol: Protocol = Protocol.HOLD_OUT
    folds: int = 5
    given: int = 15
    most_tested: int = 1000
    most_tested_slowly: int = 100
    quorum: int = 1
    fewest_hidden: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if not 2 <= self.folds <= MOST_FOLDS:
            raise ValueError(f"k-fold takes 2 to {MOST_FOLDS} folds, not {self.folds}")
        if min(self.given, self.most_tested, self.most_tested_slowly) < 1:
            raise ValueError("at least one rating must be given and one rater tested")
        if not self.methods:
            raise ValueError("an evaluation needs at least one method")
        self.everything()

    def entries(self) -> list[Entry]:
        """Return the methods that get a row of the table."""
        texts = (text for name in self.methods for text in GROUPS.get(name.lower(), [name]))
        return _distinct([Entry.parse(text) for text in texts])

    def everything(self) -> list[Entry]:
        """Return those methods, then each point of each sweep."""
        points = [entry for text in self.sweeps for entry in Sweep.parse(text).entries.values()]
        return _distinct([*self.entries(), *points])


def _distinct(entries: list[Entry]) -> list[Entry]:
    return list({entry.label: entry for entry in entries}.values())
