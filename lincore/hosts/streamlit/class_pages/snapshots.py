"""Pinned panels side by side, with notes, to download and load again."""

import json

import streamlit as st

from lincore.domains import Subset
from lincore.export import archive, handout
from lincore.export.snapshot import Snapshot
from lincore.hosts.server import uploads
from lincore.hosts.streamlit import pin_store, state, upload_restore
from lincore.hosts.streamlit.chart import chart
from lincore.hosts.streamlit.text import as_typed
from lincore.words import counted, listing

LONG_LIST = 60  # characters


def load(zip_key: str) -> None:
    now = state.visit()
    pins = pin_store.pins()
    now.notices = []
    if not st.session_state[zip_key]:
        return
    try:
        loaded, answers = archive.read(upload_restore.as_zip(st.session_state[zip_key])[1])
    except ValueError as problem:
        now.notices = [str(problem)]
        return
    now.kept["zips loaded"] = now.kept.get("zips loaded", 0) + 1
    present = pins.snapshots()
    new = [snapshot for snapshot in loaded if snapshot not in present]
    if len(new) < len(loaded):
        now.news.append(f"{len(loaded) - len(new)} of its {len(loaded)} snapshots were here already.")
    if written := answers_in_words(len(answers.verdicts), len(answers.lessons)):
        now.news.append(f"The zip holds {written}. Where this browser has its own verdict or answer, that one stays.")
    pins.load(answers)
    pin_store.pin(new)


def answers_in_words(cases: int, lessons: int) -> str:
    parts = []
    if cases:
        parts.append("your verdict on 1 case" if cases == 1 else f"your verdicts on {cases} cases")
    if lessons:
        parts.append(f"your progress and answers in {counted(lessons, 'lesson')}")
    return " and ".join(parts)


def undo(name: str) -> None:
    try:
        pin_store.pins().undo(name)
    except ValueError as cause:
        state.visit().news.append(str(cause))


def what_is_kept() -> str:
    pins = pin_store.pins()
    count = len(pins.stored)
    megabytes = max(0.1, sum(pins.stored.values()) / 10**6)
    if count == 0:
        kept = "This browser keeps no pins."
    elif count == 1:
        kept = f"This browser keeps 1 pin and its note ({megabytes:.1f} MB), even when it is closed."
    else:
        kept = f"This browser keeps {count} pins and their notes ({megabytes:.1f} MB), even when it is closed."
    if written := answers_in_words(len(pins.drafts), pins.lessons_begun):
        kept += f" It keeps {written}."
    if files := uploads.file_names(st.context.cookies):
        kept += f" The server's memory holds your upload {listing(files)}."
    return f"{kept} On a shared computer, download the zip and press Clear before you leave."


def show_tools() -> None:
    now = state.visit()
    pins = pin_store.pins()
    with st.container(horizontal=True):
        with st.container(horizontal=True, key="pin-downloads", width="content"):
            # These are made when the button is pressed, and so with the newest notes.
            has_work = pins.held or pins.unreadable or pins.drafts or pins.lessons_begun
            st.download_button(
                "Download zip",
                pins.to_zip,
                "snapshots.zip",
                "application/zip",
                key="whole-zip",
                on_click="ignore",
                disabled=pins.is_loading or not has_work,
            )
            st.download_button(
                "Download handout",
                lambda: handout.of_snapshots(pins.snapshots()),
                "handout.html",
                "text/html",
                on_click="ignore",
                disabled=pins.is_loading or not pins.held,
            )
        with st.popover("Load a zip"):
            key = f"snapshot-zip-{now.id}-{now.kept.get('zips loaded', 0)}"  # a new key empties the uploader
            upload_restore.zip_uploader("A zip that was saved from here", key=key, on_change=load, args=[key])
        with st.popover("Clear", key=f"clear-{now.kept.get('cleared', 0)}"):  # a new key closes it
            st.text(
                "This deletes your pins, notes, verdicts and answers in lessons. Download zip saves them all. "
                "The server also forgets its copy of your upload or case, whose file you still have."
            )
            st.button("Delete them all", type="primary", on_click=upload_restore.clear_everything)


def show_problems() -> None:
    pins = pin_store.pins()
    if pins.problem == "off":
        st.warning("This browser's store is off, so pins and notes last only until a reload. Download the zip.")
    elif pins.only_here:
        st.warning(
            f"This browser's store is full, so {len(pins.only_here)} of these pins will be lost at a reload. "
            "Download the zip, or remove some."
        )
    elif pins.problem == "full":
        st.warning("This browser's store is full, so your last changes will be lost at a reload. Download the zip.")
    for cause in dict.fromkeys(pins.unreadable.values()):
        st.warning(as_typed(f"A pin that this browser keeps cannot be shown. {cause} The zip holds it as it is."))


def differing(snapshots: list[Snapshot]) -> list[str]:
    """The settings that two pins both have, with different values."""
    values: dict[str, set[str]] = {}
    for snapshot in snapshots:
        for name, text in snapshot.settings.items():
            values.setdefault(name, set()).add(text)
    return [name for name, texts in values.items() if len(texts) > 1]


def described(setting: str, snapshot: Snapshot) -> str:
    """Describe a setting's value. For a long list of features, name those that only other pins have."""
    pins = pin_store.pins()
    text = snapshot.settings[setting]
    if setting != "features" or len(text) <= LONG_LIST:
        return f"{setting} = {text}"
    same_data = [pin for pin in pins.snapshots() if pin.settings.get("dataset") == snapshot.settings.get("dataset")]
    everywhere = dict.fromkeys(name for pin in same_data for name in Subset.split(pin.settings.get(setting, "")))
    own = Subset.split(text)
    lacking = [name for name in everywhere if name not in own and name != "all"]
    return f"without {listing(lacking, most=3)}" if lacking else f"{len(own)} features"


def without_compact_form(spec: str) -> str:
    """A narrow card would draw a figure's compact form, which may leave out the very part that was pinned."""
    figure = json.loads(spec)
    meta = figure["layout"].get("meta")
    if not isinstance(meta, dict) or meta.pop("compact", None) is None:
        return spec
    return json.dumps(figure)


def show_pin(name: str, snapshot: Snapshot, compared: list[str]) -> None:
    pins = pin_store.pins()
    st.markdown(f"##### {as_typed(snapshot.title)}")
    own_values = [described(setting, snapshot) for setting in compared if setting in snapshot.settings]
    if len(pins.held) > 1:
        st.container(key=f"prompt-pin-{name}").text(", ".join(own_values) or "No setting differs from the other pins.")
    chart(f"pin-{name}", without_compact_form(snapshot.spec), snapshot.caption)
    st.text(snapshot.caption)
    if snapshot.details:
        st.expander("Details").text(snapshot.details)
    st.caption(as_typed(snapshot.footer))
    pin_store.note_box(name)
    st.button("Remove", key=f"remove-{name}", type="tertiary", on_click=pins.remove, args=[name])


def show_removed(name: str, snapshot: Snapshot) -> None:
    """This card takes the pin's place, so that no other pin's Remove slides under the pointer."""
    st.text(f"Removed: {snapshot.title}")
    st.button("Undo", key=f"undo-{name}", on_click=undo, args=[name])


def show() -> None:
    pins = pin_store.pins()
    st.subheader("Snapshots", anchor=False)
    st.caption("Fetching your pins from this browser…" if pins.is_loading else as_typed(what_is_kept()))
    show_tools()
    with st.container():  # always there, so that a warning does not shift the cards' identities
        show_problems()
        if not pins.is_loading and not pins.held and not pins.removed:
            st.info("Nothing is pinned yet. Press Pin under any figure, change a setting, and pin it again.")
    compared = differing(pins.snapshots())
    with st.container(horizontal=True, key="cards-pins"):
        for name in sorted([*pins.held, *pins.removed]):
            with st.container(border=True, key=f"card-pin-{name}", gap="xsmall", height="stretch"):
                if name in pins.held:
                    show_pin(name, pins.held[name].snapshot, compared)
                else:
                    show_removed(name, pins.removed[name][0].snapshot)
