"""The look that all charts in Discord share, and drawing them off the event loop."""

import asyncio
import io
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from bot.views.reply import Upload

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BACKGROUND = "#2b2d31"
INK = "#dbdee1"
MUTED = "#949ba4"
FOR = "#4fb0e5"  # blue and orange stay apart for colour-blind readers
AGAINST = "#e8833d"
ACCENT = "#e8a33d"

_STYLE: Any = {
    "figure.facecolor": BACKGROUND,
    "axes.facecolor": BACKGROUND,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.color": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "font.size": 12,
    "legend.frameon": False,
    "text.parse_math": False,  # "$9.99" is a title
}

# Matplotlib's styles and fonts are global, so one thread does all the drawing.
_painter = ThreadPoolExecutor(1, thread_name_prefix="charts")


async def draw(
    paint: Callable[["Figure"], object], size: tuple[float, float], description: str
) -> Upload:
    """Let `paint` fill a figure of `size` inches; about 6 wide reads well on a phone."""
    content = await asyncio.get_running_loop().run_in_executor(_painter, _png, paint, size)
    return Upload("chart.png", content, description)


def _png(paint: Callable[["Figure"], object], size: tuple[float, float]) -> bytes:
    # Imported here to keep half a second out of start-up.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    with rc_context(_STYLE):
        figure = Figure(size, dpi=120)
        paint(figure)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", pil_kwargs={"compress_level": 2})
    return picture.getvalue()
