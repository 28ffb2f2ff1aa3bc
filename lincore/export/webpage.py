"""HTML files that open offline and print cleanly."""

import io
import re
from html import escape

import pandas as pd

from lincore.export.tables import without_guard
from lincore.figures.spec import PLOTLY_CONFIG
from lincore.figures.theme import Figure
from lincore.words import number

STYLE = """
body { font: 16px/1.5 Helvetica, Arial, sans-serif; color: #1f2430; margin: 2em auto; }
h1 { font-size: 1.6em; }
h2, h3 { margin: 1.2em 0 0.3em; break-after: avoid; }
p, pre { white-space: pre-wrap; overflow-wrap: anywhere; }
figure { margin: 0; }
figure, table, .box { break-inside: avoid; }
.box { border-left: 4px solid #6c63d9; padding: 0.4em 1em; background: #f5f4fc; }
h2 + .box { break-after: avoid; }
.details { color: #444a59; font-size: 14px; }
.settings { color: #5b6170; font-size: 12px; }
table { border-collapse: collapse; font-size: 13px; }
th, td { border: 0; border-bottom: 1px solid #d8dae0; padding: 2px 10px; text-align: right; }
@page { margin: 14mm; }
"""
_PRINTED_WIDTH = 675  # what fits across A4 and US Letter
TABLE_ROWS = 15  # a larger table is for the CSV export
TABLE_COLUMNS = 9


def _printed(cell: str) -> str:
    """Only a computed number, with its many digits, is rounded: 10.25 may be a class's name."""
    if re.fullmatch(r"-?\d+\.\d{7,}(e[-+]\d+)?", cell):
        return number(float(cell))
    return without_guard(cell)


def small_table(csv: str) -> str:
    """Return the table as HTML, or nothing if it is too large to read on a page."""
    table = pd.read_csv(io.StringIO(csv), nrows=TABLE_ROWS + 1, dtype=str, na_filter=False)
    if len(table) > TABLE_ROWS or table.shape[1] > TABLE_COLUMNS:
        return ""
    return table.map(_printed).rename(columns=without_guard).to_html(index=False, border=0)


def plotly_script() -> str:
    """Return Plotly's whole script, for a page that draws its figures with a script of its own."""
    from plotly.offline import get_plotlyjs  # the dashboard starts without it

    return f"<script>{get_plotlyjs()}</script>"


class WebPage:
    def __init__(self, title: str, width: int, *, shows_title: bool = True) -> None:
        self.title = title
        self.width = width
        self.parts: list[str] = []
        self.has_library = False
        if shows_title:
            self.text(title, "h1")

    def text(self, text: str, tag: str = "p", style: str = "") -> None:
        if text:
            opening = f'{tag} class="{style}"' if style else tag
            self.parts.append(f"<{opening}>{escape(text)}</{tag}>")

    def figure(self, figure: Figure) -> None:
        """The first figure brings Plotly's script with it."""
        import plotly.io  # the dashboard starts without it

        options = {"auto_play": False, "full_html": False, "validate": False}
        self.parts.append(plotly.io.to_html(figure, PLOTLY_CONFIG, include_plotlyjs=not self.has_library, **options))
        self.has_library = True

    def to_bytes(self) -> bytes:
        on_paper = f"body {{ margin: 0; zoom: {_PRINTED_WIDTH / self.width:.2f}; }} .modebar {{ display: none; }}"
        style = f"{STYLE}body {{ width: {self.width}px; }} @media print {{ {on_paper} }}"
        head = f'<meta charset="utf-8"><title>{escape(self.title)}</title><style>{style}</style>'
        return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(self.parts)}</body></html>'.encode()
