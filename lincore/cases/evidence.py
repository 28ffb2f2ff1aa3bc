"""One web page of everyone's verdicts, notes and pins. It opens offline, and all that students wrote stays text."""

import json
from html import escape

from lincore.cases.marking import Mark, Marks
from lincore.export.snapshot import Snapshot
from lincore.export.webpage import WebPage, plotly_script
from lincore.figures.spec import PLOTLY_CONFIG
from lincore.runtime.files import read_beside

WIDTH = 900
HEIGHT = 380
STYLE = """<style>
th, td { text-align: left; overflow-wrap: anywhere; }
h2, h3 { overflow-wrap: anywhere; }
section { border-top: 2px solid #d8dae0; margin-top: 2em; }
.remark { color: #8a3b00; }
</style>"""


def evidence_page(marks: Marks) -> bytes:
    page = WebPage("Marks and evidence", WIDTH)
    page.parts.append(STYLE)
    page.text(f"{marks.summary()}. This page shows the answers.")
    page.parts.append(_overview(marks))
    if marks.strays:
        page.text("Files that belong to no student", "h2")
        for remark in marks.strays:
            page.text(remark, style="remark")
    for number, mark in enumerate(marks.students):
        page.parts.append(f'<section id="student-{number}">')
        _student(page, mark)
        page.parts.append("</section>")
    drawing = read_beside(__file__, "evidence.js")
    page.parts.append(f"{plotly_script()}<script>const CONFIG = {json.dumps(PLOTLY_CONFIG)};{drawing}</script>")
    return page.to_bytes()


def _overview(marks: Marks) -> str:
    rows = ["<tr><th>Student<th>Status<th>Points<th>Verdict<th>Answer"]
    for number, mark in enumerate(marks.students):
        verdict = str(mark.counted.hand_in.verdict) if mark.counted else ""
        points = str(sum(mark.points)) if mark.points else ""
        cells = "".join(f"<td>{escape(text)}" for text in (mark.status, points, verdict, str(mark.key.answer)))
        rows.append(f'<tr><td><a href="#student-{number}">{escape(mark.key.student)}</a>{cells}')
    return f"<table>{''.join(rows)}</table>"


def _student(page: WebPage, mark: Mark) -> None:
    key = mark.key
    result = f"{sum(mark.points)} of {mark.most_points}" if mark.points else mark.status
    page.text(f"{key.student}: {result}", "h2")
    for remark in mark.remarks:
        page.text(remark, style="remark")
    if mark.counted is None:
        return
    path, hand_in = mark.counted.path, mark.counted.hand_in
    page.text(f"Verdict: {hand_in.verdict}.\nAnswer: {key.answer}.")
    page.text(key.reasoning, style="details")
    page.text(hand_in.notes, style="box")
    page.text(f"{key.story} · {path} · made {hand_in.made:%Y-%m-%d %H:%M} UTC", style="settings")
    nominated = hand_in.evidence
    for pin in nominated:
        fits = key.proof is not None and key.proof.accepts(pin)
        _pin(page, pin, f"Nominated, and {'among' if fits else 'not among'} the key's panels and settings.")
    for pin in hand_in.pins:
        if pin not in nominated:
            _pin(page, pin, "")


def _pin(page: WebPage, pin: Snapshot, standing: str) -> None:
    figure = json.loads(pin.spec)
    figure["layout"] |= {"width": WIDTH, "height": HEIGHT}
    figure_text = escape(json.dumps(figure, separators=(",", ":")), quote=False).replace("'", "&#39;")
    page.parts.append("<figure>")
    page.text(pin.title, "h3")
    page.text(standing, style="remark")
    page.parts.append(f"<div style='height: {HEIGHT}px' data-figure='{figure_text}'></div>")
    page.text(pin.caption)
    page.text(pin.note, style="box")
    page.text(pin.footer, style="settings")
    page.parts.append("</figure>")
