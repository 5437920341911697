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
_SPREAD, _DECADES, _HEADING, _ROW = 1.7, 1.2, 0.48, 0.3  # Discord shrinks a tall picture
_NODE, _INDENT = 0.5, 0.72


class _Canvas:
    """A figure measured in inches from its top left corner."""

    def __init__(self, figure: "Figure") -> None:
        from matplotlib.transforms import Affine2D

        self._figure = figure
        flipped = Affine2D().scale(1, -1).translate(0, figure.get_figheight())
        self._inches = flipped + figure.dpi_scale_trans

    def write(self, x: float, y: float, words: str, align: str = "left", **style: Any) -> None:
        style = {"size": 15, "va": "center_baseline", **style}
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
    genres = _HEADING + _ROW * len(found.genres) if found.genres else 0
    decades = _HEADING + _DECADES if found.decades else 0
    gaps = [f"{row.name} {wording.gap(row.gap)}" for row in found.genres + found.decades]
    spread = [f"{number} at {stars:g}" for stars, number in sorted(found.spread.items())]
    alt = f"Your ratings by stars: {', '.join(spread)}."
    alt += f" Stars above the crowd: {', '.join(gaps)}." if gaps else ""

    def paint(canvas: _Canvas) -> None:
        _spread(canvas, found)
        if genres:
            _genres(canvas, _heading(canvas, _SPREAD, "Genres"), found.genres)
        if decades:
            _decades(canvas, _heading(canvas, _SPREAD + genres, "Decades"), found.decades)

    return await _draw(paint, _SPREAD + genres + decades + _MARGIN, alt)


async def tree(rules: Rules) -> Upload:
    """Draw a tree as an outline, a node a line, which stays narrow however it branches."""
    nodes = 2 * len(list(rules)) - 1
    alt = "A decision tree. The message gives its rules in words."
    return await _draw(partial(_tree, rules=rules), _NODE * nodes + 2 * _MARGIN, alt)


async def _draw(paint: Callable[[_Canvas], None], height: float, alt: str) -> Upload:
    return await charts.draw(lambda figure: paint(_Canvas(figure)), (_WIDTH, height), alt)


def _spread(canvas: _Canvas, found: Portrait) -> None:
    canvas.write(_MARGIN, 0.25, "Your ratings", weight="bold")
    step, floor, most = (_WIDTH - 2 * _MARGIN) / 10, _SPREAD - 0.28, max(found.spread.values())
    for place, stars in enumerate(HALF_STARS):
        middle, number = _MARGIN + step * (place + 0.5), found.spread[stars]
        if number:
            height = max(0.72 * number / most, 0.015)
            canvas.bar(middle - 0.42 * step, floor, 0.84 * step, -height, charts.ACCENT)
            canvas.write(middle, floor - height - 0.12, str(number), "center", size=13)
        if stars == int(stars):
            canvas.write(middle, floor + 0.17, f"{stars:g}★", "center")
    canvas.line([_MARGIN, _WIDTH - _MARGIN], [floor, floor])


def _heading(canvas: _Canvas, top: float, name: str) -> float:
    canvas.write(_MARGIN, top + 0.3, name, weight="bold")
    canvas.write(_WIDTH - _MARGIN, top + 0.3, "stars above or below the crowd", "right", size=14)
    return top + _HEADING


def _axis(rows: list[Leaning], start: float, end: float) -> tuple[float, float]:
    """Fit gaps between two places: give the place of zero, and the inches to a star."""
    lowest, highest = min(0, *(row.gap for row in rows)), max(0, *(row.gap for row in rows))
    scale = (end - start) / max(highest - lowest, 0.5)  # tiny gaps stay tiny
    return (start + end - scale * (highest + lowest)) / 2, scale


def _colour(gap: float) -> str:
    return charts.FOR if gap >= 0 else charts.AGAINST


def _genres(canvas: _Canvas, top: float, rows: list[Leaning]) -> None:
    zero, scale = _axis(rows, 3.1, _WIDTH - _MARGIN - 0.65)
    for place, (name, gap, titles) in enumerate(rows):
        y, end = top + _ROW * (place + 0.5), zero + scale * gap
        canvas.write(_MARGIN, y, f"{text.plain(name, 13)} ({titles:,})")
        canvas.bar(zero, y - 0.11, end - zero, 0.22, _colour(gap))
        beside, align = (end + 0.06, "left") if gap >= 0 else (end - 0.06, "right")
        canvas.write(beside, y, wording.gap(gap), align, size=14)
    canvas.line([zero, zero], [top, top + _ROW * len(rows)])


def _decades(canvas: _Canvas, top: float, rows: list[Leaning]) -> None:
    zero, scale = _axis(rows, top + _DECADES - 0.45, top + 0.22)
    step = (_WIDTH - 2 * _MARGIN) / len(rows)
    for place, (name, gap, _) in enumerate(rows):
        x, end = _MARGIN + step * (place + 0.5), zero + scale * gap
        canvas.bar(x - 0.25, zero, 0.5, end - zero, _colour(gap))
        canvas.write(x, end + (-0.13 if gap >= 0 else 0.14), wording.gap(gap), "center", size=14)
        canvas.write(x, top + _DECADES - 0.06, name, "center", size=14)
    canvas.line([_MARGIN, _WIDTH - _MARGIN], [zero, zero])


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
            canvas.write(x + 0.18, below - 0.14, answer, size=14)
        return y

    draw(rules.root, _MARGIN + 0.08)


def _box(canvas: _Canvas, x: float, y: float, words: str, fill: str, ink: str) -> None:
    shape = {"boxstyle": "round,pad=0.35", "facecolor": fill, "linewidth": 0}
    canvas.write(x, y, words, color=ink, bbox=shape)
