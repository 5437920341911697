"""The portrait and the tree, drawn for a phone.

Both are laid out by hand in inches on one bare canvas, since axes and their ticks would take
most of the time that a reply has.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from bot.services.portrait import Leaning, Portrait
from bot.services.rules import Rules, is_high
from bot.views import charts, text
from bot.views.reply import Upload
from bot.views.taste import wording
from data.store.ratings import HALF_STARS
from engine.models.tree import Node

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH, _MARGIN = 5.6, 0.15
_SPREAD, _HEADING, _ROW = 1.85, 0.5, 0.29
_NODE, _INDENT = 0.52, 0.72


class _Canvas:
    """A figure measured in inches from its top left corner."""

    def __init__(self, figure: "Figure") -> None:
        from matplotlib.transforms import Affine2D

        self._figure = figure
        flipped = Affine2D().scale(1, -1).translate(0, figure.get_figheight())
        self._inches = flipped + figure.dpi_scale_trans

    def write(self, x: float, y: float, words: str, align: str = "left", **style: Any) -> None:
        style = {"size": 13, "va": "center_baseline", **style}
        self._figure.text(x, y, words, ha=align, transform=self._inches, **style)

    def bar(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        from matplotlib.patches import Rectangle

        shape = Rectangle((x, y), width, height, color=colour, lw=0, transform=self._inches)
        self._figure.add_artist(shape)

    def line(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        from matplotlib.lines import Line2D

        self._figure.add_artist(Line2D(xs, ys, color=charts.MUTED, lw=1, transform=self._inches))


async def portrait(found: Portrait) -> Upload:
    """Draw the spread of ratings, and the genres and decades against the crowd."""
    panels = [(name, rows) for name, rows in _panels(found) if rows]
    height = _SPREAD + sum(_HEADING + _ROW * len(rows) for _, rows in panels) + _MARGIN
    gaps = [f"{row.name} {wording.gap(row.gap)}" for _, rows in panels for row in rows]
    spread = [f"{number} at {stars:g}" for stars, number in sorted(found.spread.items())]
    alt = f"Your ratings by stars: {', '.join(spread)}."
    alt += f" Stars above the crowd: {', '.join(gaps)}." if gaps else ""

    def paint(canvas: _Canvas) -> None:
        _spread(canvas, found)
        top, everything = _SPREAD, [row.gap for _, rows in panels for row in rows]
        for name, rows in panels:
            _leanings(canvas, top, name, rows, min(*everything, -0.1), max(*everything, 0.1))
            top += _HEADING + _ROW * len(rows)

    return await _draw(paint, height, alt)


async def tree(rules: Rules) -> Upload:
    """Draw a tree as an outline, a node a line, which stays narrow however it branches."""
    nodes = 2 * len(list(rules)) - 1
    alt = "A decision tree. The message gives its rules in words."
    return await _draw(partial(_tree, rules=rules), _NODE * nodes + 2 * _MARGIN, alt)


async def _draw(paint: Callable[[_Canvas], None], height: float, alt: str) -> Upload:
    return await charts.draw(lambda figure: paint(_Canvas(figure)), (_WIDTH, height), alt)


def _panels(found: Portrait) -> list[tuple[str, list[Leaning]]]:
    return [("Genres", found.genres), ("Decades", found.decades)]


def _spread(canvas: _Canvas, found: Portrait) -> None:
    canvas.write(_MARGIN, 0.25, "Your ratings", weight="bold", size=14)
    step, floor, most = (_WIDTH - 2 * _MARGIN) / 10, _SPREAD - 0.28, max(found.spread.values())
    for place, stars in enumerate(HALF_STARS):
        middle, number = _MARGIN + step * (place + 0.5), found.spread[stars]
        if number:
            height = max(0.85 * number / most, 0.015)
            canvas.bar(middle - 0.42 * step, floor, 0.84 * step, -height, charts.ACCENT)
            canvas.write(middle, floor - height - 0.12, str(number), "center", size=11)
        if stars == int(stars):
            canvas.write(middle, floor + 0.17, f"{stars:g}★", "center")
    canvas.line([_MARGIN, _WIDTH - _MARGIN], [floor, floor])


def _leanings(
    canvas: _Canvas, top: float, name: str, rows: list[Leaning], lowest: float, highest: float
) -> None:
    left, right = 2.75, _WIDTH - _MARGIN - 0.6
    scale = (right - left) / max(highest - lowest, 0.8)
    zero = (left + right - scale * (highest + lowest)) / 2
    canvas.write(_MARGIN, top + 0.32, name, weight="bold", size=14)
    caption = "stars above or below the crowd"
    canvas.write(_WIDTH - _MARGIN, top + 0.32, caption, "right", color=charts.MUTED, size=12)
    for place, row in enumerate(rows):
        y, above = top + _HEADING + _ROW * (place + 0.5), row.gap >= 0
        end = zero + scale * row.gap
        canvas.write(_MARGIN, y, f"{text.plain(row.name, 13)} ({row.titles:,})")
        canvas.bar(zero, y - 0.1, end - zero, 0.2, charts.FOR if above else charts.AGAINST)
        beside, align = (end + 0.06, "left") if above else (end - 0.06, "right")
        canvas.write(beside, y, wording.gap(row.gap), align, size=12)
    canvas.line([zero, zero], [top + _HEADING, top + _HEADING + _ROW * len(rows)])


def _tree(canvas: _Canvas, rules: Rules) -> None:
    lines, (high, low) = count(), wording.classes(rules)

    def draw(node: Node, x: float) -> float:
        y = _MARGIN + _NODE * (next(lines) + 0.5)
        if node.question is None or node.yes is None or node.no is None:
            verdict, colour = (high, charts.FOR) if is_high(node) else (low, charts.AGAINST)
            share = f"{max(node.high, node.low):,} of {node.high + node.low:,}"
            _box(canvas, x, y, f"{verdict}: {share}", colour, charts.BACKGROUND)
            return y
        _box(canvas, x, y, text.plain(wording.question(node.question), 28), "#45484f", charts.INK)
        for answer, branch in (("yes", node.yes), ("no", node.no)):
            below = draw(branch, x + _INDENT)
            canvas.line([x + 0.12, x + 0.12, x + _INDENT], [y, below, below])
            canvas.write(x + 0.21, below - 0.13, answer, size=12)
        return y

    draw(rules.root, _MARGIN + 0.08)


def _box(canvas: _Canvas, x: float, y: float, words: str, fill: str, ink: str) -> None:
    shape = {"boxstyle": "round,pad=0.4", "facecolor": fill, "linewidth": 0}
    canvas.write(x, y, words, color=ink, bbox=shape, size=14)
