"""Colours and type. Each palette has one meaning everywhere."""

from typing import Any

Figure = dict[str, Any]
Trace = dict[str, Any]

# On a page, these two are swapped for the theme's own text and background colours.
INK = "#1f2430"
PAPER = "#fffffe"
FAINT = "rgba(128,132,145,0.22)"
MUTED = "#8a8f9c"

# Classes: Okabe and Ito's colour-blind-safe set, then three of Paul Tol's.
CLASSES = ("#E69F00", "#56B4E9", "#009E73", "#F0E442", "#0072B2", "#D55E00", "#CC79A7", "#999933", "#BBBBBB", "#882255")
# Everything else that needs telling apart: methods, groups, training against test. Shapes differ too.
SERIES = ("#6C63D9", "#DD6B7F", "#2FA8A0", "#A68A3C", "#8a8f9c", "#B455A8", "#5E8FB5")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "hexagram")
RAISES = "#E0483E"
LOWERS = "#2F7FD9"
CHOSEN = "#f2b705"  # the outline of what was clicked


def _ramp(*colours: str) -> list[list[Any]]:
    return [[position / (len(colours) - 1), colour] for position, colour in enumerate(colours)]


# Violet to pink in even steps of lightness. It avoids the first classes' hues, so points stay readable on it.
BEND = _ramp("#100a26", "#311a55", "#572b7a", "#823d92", "#ab55a2", "#ce74b0", "#e79ac2", "#f6c4da", "#fff0f5")
AMOUNT = _ramp("#f2f5f7", "#b5c9d6", "#6f96b0", "#39617f", "#14324b")
SIGNED = _ramp(LOWERS, "#f4f4f4", RAISES)
SIGNED_OVERLAY = _ramp(
    "rgba(47,127,217,0.9)", "rgba(47,127,217,0.6)", "rgba(135,100,140,0)", "rgba(224,72,62,0.6)", "rgba(224,72,62,0.9)"
)
SIGNED_WORDS = _ramp("rgba(47,127,217,0.75)", "rgba(135,100,140,0)", "rgba(224,72,62,0.75)")  # ink shows on it
PIXELS = _ramp("#000000", "#ffffff")

FONT_SIZE = 13
_AXIS = {
    "automargin": True,
    "gridcolor": FAINT,
    "zerolinecolor": MUTED,
    "linecolor": FAINT,
    "title": {"standoff": 8},
    "exponentformat": "power",  # for a log axis. Any other writes 400,000 in full, and the extremes as captions do
    "minexponent": 9,
    "tickformatstops": [
        {"name": "tiny", "dtickrange": [1e-300, 1e-6], "value": ".3~g"},
        {"name": "huge", "dtickrange": [1e8, 1e300], "value": ".3~g"},
    ],
    "ticklabelstandoff": 3,
}
# Always set, because importing Streamlit swaps Plotly's default for placeholder colours that export as black.
TEMPLATE = {
    "layout": {
        "font": {"family": "Source Sans, Helvetica, Arial, sans-serif", "size": FONT_SIZE, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "colorway": list(SERIES),
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
    }
}


def class_colour(index: int) -> str:
    """A class's colour. After the palette's last colour, its colours repeat in a darker shade."""
    lap, place = divmod(index, len(CLASSES))
    if lap % 2 == 0:
        return CLASSES[place]
    return "#" + bytes(round(0.55 * channel) for channel in bytes.fromhex(CLASSES[place][1:])).hex()


def steps(colours: list[str]) -> list[list[Any]]:
    """A colour scale of flat bands, for whole numbers from 0 on an axis from −½ to n − ½."""
    return [[(band + edge) / len(colours), colour] for band, colour in enumerate(colours) for edge in (0, 1)]
