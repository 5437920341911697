"""The bar chart of /why, which is asked for often: Pillow is far quicker than Matplotlib."""

import io
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

from PIL import Image, ImageDraw, ImageFont

from bot.views import charts

_WIDTH, _TOP, _ROW = 700, 54, 42
_NAMES_END, _BARS_START = 400, 416
_NUMBER = 72  # the room beside a bar for its value


@cache
def _font() -> ImageFont.FreeTypeFont:
    """Load the typeface of the other charts."""
    file = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
    return ImageFont.truetype(str(file), 19, layout_engine=ImageFont.Layout.BASIC)


def signed_bars(heading: str, bars: Sequence[tuple[str, float]]) -> bytes:
    """Draw named values on either side of zero, as a PNG file."""
    picture = Image.new("RGB", (_WIDTH, _TOP + _ROW * len(bars) + 10), charts.BACKGROUND)
    pen, font = ImageDraw.Draw(picture), _font()
    low, high = min(0, *(value for _, value in bars)), max(0, *(value for _, value in bars))
    left, right = _BARS_START + _NUMBER * (low < 0), _WIDTH - 8 - _NUMBER * (high >= 0)
    scale = (right - left) / (high - low or 1)
    zero = left - low * scale
    pen.text((_WIDTH / 2, _TOP / 2), heading, charts.MUTED, font, "mm")
    for row, (name, value) in enumerate(bars):
        middle, end, up = _TOP + _ROW * (row + 0.5), zero + value * scale, value >= 0
        box = (min(zero, end), middle - 0.35 * _ROW, max(zero, end), middle + 0.35 * _ROW)
        pen.rectangle(box, charts.FOR if up else charts.AGAINST)
        pen.text((_NAMES_END, middle), _fitted(name, font), charts.INK, font, "rm")
        beside = (end + 6, middle) if up else (end - 6, middle)
        pen.text(beside, f"{value:+.2f}", charts.INK, font, "lm" if up else "rm")
    pen.line((zero, _TOP, zero, _TOP + _ROW * len(bars)), charts.MUTED)
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()


def _fitted(name: str, font: ImageFont.FreeTypeFont) -> str:
    while font.getlength(name) > _NAMES_END - 8:
        name = name[:-2].rstrip() + "…"
    return name
