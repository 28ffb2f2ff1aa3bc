"""Upload a table. It stays in the server's memory for this visitor alone, and is never written to disk."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lincore.data.dataset import Dataset
from lincore.data.files.cells import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, SheetError
from lincore.data.files.options import DECIMALS, ENCODINGS, FILE_OPTIONS, SEPARATORS, TASKS
from lincore.data.files.reader import UserFile, is_workbook
from lincore.data.files.target import MAX_CLASSES
from lincore.data.free_text import is_free_text
from lincore.domains import Subset
from lincore.hosts.server import uploads
from lincore.hosts.streamlit import controls, state, upload_restore
from lincore.hosts.streamlit.text import as_typed
from lincore.words import counted

PREVIEW_ROWS = 50
SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xlsm")
TEXT_COLUMN_HELP = (
    "The model reads this column's words, and no other column. A column of free text is chosen for you if no other "
    "could be used."
)


def take_file(upload_key: str) -> None:
    now = state.visit()
    form = upload_restore.form()
    form.clear()
    now.kept.pop("upload results", None)
    if file := st.session_state[upload_key]:
        form.update(name=file.name, content=file.getvalue())
        if now.waiting:  # read it as the link's author did
            linked = now.waiting.file
            form.update(linked, leave_out=Subset.split(linked.get("leave_out", "")))
            form["linked target"] = linked.get("target")


def remembered(name: str, inputs: Any, compute: Callable[[], Any]) -> Any:
    """Cache a result with the visitor, and not in the cache that all visitors share."""
    results = state.visit().kept.setdefault("upload results", {})
    if name not in results or results[name][0] != inputs:
        results[name] = inputs, compute()
    return results[name][1]


def choose(name: str, label: str, options: Sequence[str], unset: str, **look: Any) -> str | None:
    form = upload_restore.form()
    value = form.get(name) if form.get(name) in options else None
    field = controls.mirror(f"upload-{name}", value, tuple(options), lambda new: form.update({name: new}))
    return st.selectbox(label, options, index=None, placeholder=unset, width=200, **field, **look)


def read_file(controls_row: DeltaGenerator) -> UserFile:
    """Read the file with the form's options. Their controls are drawn even if that fails, since they may help."""
    form = upload_restore.form()
    for name in ("encoding", "separator") if is_workbook(form["content"]) else ("sheet",):
        form.pop(name, None)  # a link may have been made from another kind of file
    options: dict[str, Any] = {name: form.get(name) for name in FILE_OPTIONS}
    found = {}
    try:
        file: UserFile = remembered(
            "file",
            options,
            lambda: UserFile.read(form["name"], form["content"], target=form.get("linked target"), **options),
        )
        cells = file.cells
        form["sheets"] = cells.sheets
        found = {"sheet": cells.sheet, "encoding": cells.encoding, "separator": cells.separator}
        found["decimal"] = cells.decimal.name
    except SheetError as error:
        form["sheets"] = error.sheets
        raise
    finally:
        with controls_row:
            reading_controls(found)
    return file


def reading_controls(found: dict[str, str]) -> None:
    """Each control shows what was detected until the visitor overrules it."""
    form = upload_restore.form()

    def option(name: str, label: str, usual: Sequence[str], **look: Any) -> None:
        given = [form[name]] if form.get(name) else []  # a link may hold one that is not on offer
        unset = f"{found[name]} (detected)" if found else "detect"
        choose(name, label, list(dict.fromkeys([*usual, *given])), unset, **look)

    if not is_workbook(form["content"]):
        option("encoding", "Encoding", ENCODINGS, accept_new_options=True, help="Or type any that Python knows.")
        option("separator", "Separator", list(SEPARATORS))
    elif len(form.get("sheets", ())) > 1 or form.get("sheet"):
        option("sheet", "Sheet", form.get("sheets", ()))
    option("decimal", "Decimal mark", list(DECIMALS))


def preview(file: UserFile) -> None:
    table = file.cells.table
    st.text(f"{file.name}: {len(table):,} rows and {len(table.columns)} columns.")
    st.dataframe(table.head(PREVIEW_ROWS).rename_axis("line"), height=180)
    st.dataframe(remembered("summary", file, file.summary), hide_index=True, height=180)


def as_dataset(file: UserFile, controls_row: DeltaGenerator) -> Dataset:
    """Draw the controls that say what to predict and from what, and return the dataset."""
    form = upload_restore.form()
    names = list(file.cells.table.columns)
    if form.get("target") not in names:
        labels = [name for name in names[-2:] if not is_free_text(file.cells.table[name])]
        form["target"] = (labels or names)[-1]  # a text often comes after its label
    with controls_row:
        target = choose("target", "Target", names, "") or names[-1]
        others = [name for name in names if name != target]
        task = choose("task", "Task", TASKS, "infer")
        if form.get("group") not in names and len(pair := Subset.split(form.get("group") or "")) == 2:  # from a link
            form["group"], form["second_group"] = pair
        group = choose("group", "Group of people", others, "none")
        rest = [name for name in others if name != group]
        if group and (second := choose("second_group", "Combined with", rest, "nothing")):
            group = Subset.write([group, second])
        unwanted = [name for name in form.get("leave_out", []) if name in others]
        field = controls.mirror("upload-leave-out", unwanted, tuple(others), lambda new: form.update(leave_out=new))
        st.multiselect("Leave out", others, placeholder="nothing", width=200, **field)
        text = choose("text_column", "Text column", others, "detect", help=TEXT_COLUMN_HELP)
    options: dict[str, Any] = {"task": task, "group": group, "leave_out": unwanted, "text_column": text}
    return remembered("data", (file, target, options), lambda: file.dataset(target, **options))


def offer(data: Dataset) -> None:
    kind = "Regression" if data.is_regression else f"Classification into {len(data.classes)} classes"
    features = "the words of each text" if data.is_text else counted(len(data.default_features), "feature")
    st.text(f"{kind}, from {features}: {len(data.train):,} rows train and {len(data.test):,} are held out.")
    if st.button("Use this data", type="primary"):
        upload_restore.use_upload(data)
    if data.notes:
        st.info("\n".join(f"- {as_typed(note)}" for note in data.notes))


def show_form(top_row: DeltaGenerator) -> None:
    """Draw the choices, and then their outcome beside the table."""
    target_row = st.container(horizontal=True)
    outcome, tables = st.columns(2, gap="medium")
    try:
        file = read_file(top_row)
        with tables:
            preview(file)
        data = as_dataset(file, target_row)
    except ValueError as problem:
        outcome.error(as_typed(str(problem)))
        return
    with outcome:
        offer(data)


def show() -> None:
    now = state.visit()
    st.subheader("Your data", anchor=False)
    st.caption(
        "Only your browser sees an upload, and it is never written to disk. It outlasts a reload, and "
        f"{uploads.ABSENT_MINUTES} minutes away. Limits: {MAX_BYTES // 2**20} MB, {MAX_ROWS:,} rows, {MAX_COLUMNS} "
        f"columns, {MAX_CLASSES} classes. A model cannot be uploaded, because loading one runs code."
    )
    # A new session lacks the uploader's file, so it needs a new key, which empties the uploader.
    key = f"upload-{now.id}-{now.kept.get('cleared', 0)}"
    first_row = st.container(horizontal=True)
    first_row.file_uploader("A CSV, TSV or Excel file", SUFFIXES, key=key, on_change=take_file, args=[key], width=400)
    if "content" in upload_restore.form():
        show_form(first_row)
