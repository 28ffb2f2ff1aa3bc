"""The case that a visitor has open: the way back to its brief from every page, and their draft of a verdict."""

import json

import streamlit as st

from lincore.cases.case import ROLES, Case, CaseData
from lincore.cases.hand_in import HandIn
from lincore.cases.proof import MOST_NOMINATED, pin_id
from lincore.cases.verdict import FLAWS, MEANINGS, Verdict
from lincore.data.files.options import OWN_DATA
from lincore.experiment import Experiment
from lincore.export.snapshot import Snapshot
from lincore.hosts.server import addresses
from lincore.hosts.streamlit import pin_store, state
from lincore.hosts.streamlit.pins import DRAFT, Pins
from lincore.hosts.streamlit.text import as_typed
from lincore.runtime.files import read_beside

_FORM = f"""<form class="lincore-verdict">
<label>What is wrong?<select name="flaw"></select></label>
<p class="lincore-meaning"></p>
<label>Where?<select name="where"></select></label>
<label>First pin as evidence<select name="pin1"></select></label>
<label>Second pin, if you wish<select name="pin2"></select></label>
<label>Your reasoning<textarea name="notes" rows="3" maxlength="{pin_store.LONGEST_NOTE}"></textarea>
</label></form>"""
_SUBJECTS = ("feature", "second_feature", "x_feature", "y_feature", "slice_by")  # they tell pins of one panel apart
_SCRIPT = pin_store.STORE + read_beside(__file__, "verdict.js")


def current() -> CaseData | None:
    own = state.visit().own
    return own if isinstance(own, CaseData) else None


def settings_of(case: Case) -> dict[str, str]:
    return {"dataset": OWN_DATA} | case.brief.settings


def return_to(case: Case) -> None:
    state.start_over(settings_of(case))


def _draft_name(case: Case) -> str:
    return DRAFT + case.digest[:24]


def draft(case: Case, pins: Pins) -> HandIn:
    """Return the draft that the browser last reported. Its verdict may lack the kind or the place."""
    own = tuple(_own_pins(case, pins))
    try:
        stored = json.loads(pins.drafts.get(_draft_name(case), "{}"))
        flaw, where, notes = (str(stored.get(name, "")) for name in ("flaw", "where", "notes"))
    except (ValueError, AttributeError):
        return HandIn(case.id, case.student, Verdict("", ""), "", own)
    chosen = [stored.get("pin1"), stored.get("pin2")] if "pin1" in stored else _unless_chosen(case, pins)
    nominated = tuple(name for name in dict.fromkeys(map(pin_id, own)) if name in chosen)
    return HandIn(case.id, case.student, Verdict(flaw, where), notes, own, nominated=nominated)


def _unless_chosen(case: Case, pins: Pins) -> list[str]:
    """Until the student chooses, all their pins are nominated, if there are few enough."""
    ids = [name for name, _ in _pin_choices(case, pins)]
    return ids if case.brief.suspect and len(ids) <= MOST_NOMINATED else []


def _pin_choices(case: Case, pins: Pins) -> list[tuple[str, str]]:
    labels: dict[str, str] = {}
    for position, pin in enumerate(_own_pins(case, pins), 1):
        subjects = dict.fromkeys(pin.settings[name] for name in _SUBJECTS if name in pin.settings)
        about = f"{', '.join(subjects)}: " if subjects else ""
        if pin.settings.get("model") != case.brief.settings.get("model"):
            about = f"(not the case's model) {about}"
        labels.setdefault(pin_id(pin), f"{position}. {about}{pin.title}")
    return list(labels.items())


def verdict_form(case: Case, pins: Pins) -> None:
    name = _draft_name(case)
    data = {
        "name": name,
        "title": case.title,
        "draft": pins.drafts.get(name, "{}"),
        "flaws": [(flaw, FLAWS[flaw]) for flaw in case.places],
        "meanings": MEANINGS,
        "places": case.places,
        "pins": _pin_choices(case, pins) if case.brief.suspect else None,
        "nominated": _unless_chosen(case, pins),
    }
    state.mount("verdict", _FORM, _SCRIPT, name, data)


def _own_pins(case: Case, pins: Pins) -> list[Snapshot]:
    return [snapshot for snapshot in pins.snapshots() if snapshot.settings.get("case") == case.id]


def show_columns(case: Case) -> None:
    noun = "In the texts" if case.brief.text else "Column" if case.images is None else "On the images"
    for role, meaning in ROLES.items():
        columns = [column for column in case.brief.columns if column.role == role]
        if columns:
            rows = [f"| **{as_typed(column.name)}** | {as_typed(column.about)} |" for column in columns]
            st.markdown("\n".join([f"| {noun if role == 'input' else ''} | {meaning} |", "|-|-|", *rows]))


def way_back() -> None:
    """Link to the brief from the top of the sidebar. If the model was changed, offer the case's own again."""
    now = state.visit()
    data = current()
    if data is None:
        return
    case = data.case
    is_as_dealt = Experiment.of(now.settings).key == data.experiment().key
    if now.page == "cases" and is_as_dealt:
        return
    with st.sidebar.container(border=True, key="open-case", gap="xsmall"):
        st.caption(as_typed(case.title))
        if now.page != "cases":
            st.page_link(addresses.page_file("cases"), label="← **Brief and verdict**")
            label = "Filing words" if case.brief.text else "Columns" if case.images is None else "Marks"
            columns = st.popover(label, width="stretch")
            with columns.container(key="case-columns-beside", gap="xsmall"):
                show_columns(case)
        if not is_as_dealt:
            st.button("Back to the case's model", on_click=return_to, args=[case], type="primary", width="stretch")
