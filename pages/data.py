"""Upload a table. It stays in this visitor's memory, and is never written to disk."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from lincore.data.cells import ENCODINGS, MAX_BYTES, MAX_COLUMNS, MAX_ROWS, SEPARATORS
from lincore.data.dataset import Dataset
from lincore.data.kinds import DECIMALS
from lincore.data.reader import MAX_CLASSES, OWN_DATA, TASKS, UserFile
from lincore.domains import Subset
from lincore.settings.catalogue import SETTINGS
from pages.shared import controls, server, state
from pages.shared.text import as_typed

now = state.visit()
form: dict[str, Any] = now.kept.setdefault("upload form", {})


def take_file() -> None:
    if file := st.session_state["upload"]:
        form.clear()
        form.update(name=file.name, content=file.getvalue())
        if now.waiting:  # read it as the link's author did
            form.update(now.waiting.file, leave_out=Subset.split(now.waiting.file.get("leave_out", "")))


def remembered(name: str, inputs: Any, compute: Callable[[], Any]) -> Any:
    """Kept with the visitor, and not in the cache that all visitors share."""
    if form.get(f"{name} inputs") != inputs:
        form[f"{name} result"], form[f"{name} inputs"] = compute(), inputs
    return form[f"{name} result"]


def choose(name: str, label: str, options: Sequence[str], unset: str) -> str | None:
    value = form.get(name) if form.get(name) in options else None
    field = controls.mirror(f"upload-{name}", value, tuple(options), lambda new: form.update({name: new}))
    return st.selectbox(label, options, index=None, placeholder=unset, width=200, **field)


def use(data: Dataset) -> None:
    link, now.waiting, now.upload = now.waiting, None, data
    if link and link.file.get("digest") == dict(data.origin)["digest"]:
        state.start_over(link.settings)
    else:
        now.news += ["This is not the file that the link was made from, so its settings are not used."] * bool(link)
        kept = {name: text for name, text in now.chosen.items() if not SETTINGS[name].per_dataset}
        state.start_over(kept | {"dataset": OWN_DATA})


def show_form() -> None:
    with st.container(horizontal=True):
        reading = [
            choose(name, label, list(options), "detect")
            for name, label, options in [
                ("encoding", "Encoding", ENCODINGS),
                ("separator", "Separator", SEPARATORS),
                ("decimal", "Decimal mark", DECIMALS),
            ]
        ]
    file: UserFile = remembered("file", reading, lambda: UserFile.read(form["name"], form["content"], *reading))
    cells, names = file.cells, list(file.cells.table.columns)
    how = f"encoding {cells.encoding}, separator {cells.separator}" if cells.separator else "an Excel workbook"
    st.text(f"{file.name}: {len(cells.table):,} rows and {len(names)} columns; {how}.")
    left, right = st.columns([3, 2])
    left.dataframe(cells.table.head(50), height=240)
    right.dataframe(remembered("summary", reading, file.summary), hide_index=True, height=240)
    with st.container(horizontal=True):
        form["target"] = form["target"] if form.get("target") in names else names[-1]
        target = choose("target", "Target", names, "") or names[-1]
        others = [name for name in names if name != target]
        task, group = (
            choose("task", "Task", TASKS, "infer"),
            choose("group", "Group of people (optional)", others, "none"),
        )
        unwanted = [name for name in form.get("leave_out", []) if name in others]
        field = controls.mirror("upload-leave-out", unwanted, tuple(others), lambda new: form.update(leave_out=new))
        st.multiselect("Leave out", others, placeholder="nothing", width=320, **field)
    inputs = (reading, target, task, group, unwanted)
    data: Dataset = remembered("data", inputs, lambda: file.dataset(target, task=task, group=group, leave_out=unwanted))
    for note in data.notes:
        st.info(as_typed(note))
    kind = "Regression" if data.is_regression else f"Classification into {len(data.classes)} classes"
    st.text(
        f"{kind}, from {len(data.default_features)} features: {len(data.train):,} rows train and {len(data.test):,} "
        "are held out."
    )
    if st.button("Use this data", type="primary", on_click=use, args=[data]):
        st.switch_page(server.page_file("overview"))


st.subheader("Your data", anchor=False)
st.caption(
    f"Only you see an upload, and it is never written to disk. Limits: {MAX_BYTES // 2**20} MB, {MAX_ROWS:,} rows, "
    f"{MAX_COLUMNS} columns, {MAX_CLASSES} classes. A model cannot be uploaded, because loading one runs code."
)
st.file_uploader("A CSV, TSV or Excel file", ["csv", "tsv", "txt", "xlsx", "xlsm"], key="upload", on_change=take_file)
if "content" in form:
    try:
        show_form()
    except ValueError as problem:
        st.error(as_typed(str(problem)))
