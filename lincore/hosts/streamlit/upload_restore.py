"""A visitor's upload: take it into use, give it back after a reload, ask for it if it is gone, and clear it."""

from collections.abc import Sequence
from typing import Any, NoReturn

import streamlit as st

from lincore.cases.case import CaseData
from lincore.cases.dealing import PRACTICE_NUMBERS, practice_data
from lincore.catalogue.links import Link
from lincore.catalogue.settings import SETTINGS
from lincore.data.dataset import Dataset
from lincore.data.files.options import OWN_DATA
from lincore.export import packing
from lincore.hosts.server import addresses, unofficial, uploads
from lincore.hosts.streamlit import pin_store, state


def form() -> dict[str, Any]:
    """The file and the choices on the page Your data."""
    return state.visit().kept.setdefault("upload form", {})


def awaited_case() -> str:
    """Return the id of the case whose file a link is waiting for, if there is one."""
    link = state.visit().waiting
    return link.file.get("case", "") if link else ""


def _deal_again(file: dict[str, str]) -> None:
    """A link to a practice case needs no file."""
    now = state.visit()
    if not isinstance(now.upload, CaseData) or now.upload.case.id != file["case"]:
        data = practice_data(int(file["case"]))
        now.news += filter(None, [closed_by(data)])
        now.upload = data
    if "model" not in st.query_params:  # a link that was typed by hand
        st.query_params.update(now.upload.case.brief.settings)
    digest = dict(now.upload.origin)["digest"]
    if file.get("digest", digest) != digest:
        now.news.append("The link was made with other versions of lincore or its libraries, so this case may differ.")
        st.query_params["digest"] = digest


def restore_upload() -> None:
    """Call it before the settings are settled, since the address may name the upload."""
    now = state.visit()
    parameters = st.query_params.to_dict()
    file = Link.of(parameters).file
    if uploads.must_forget(unofficial.this_tab()):
        _drop_upload()
    if now.upload is None:
        now.upload = uploads.find(st.context.cookies, file)
    if now.address_bar is None:  # a new session
        now.kept["upload form"] = uploads.find_form(st.context.cookies, now.upload)
    if parameters != now.address_bar and not now.acted and file.get("case", "") in map(str, PRACTICE_NUMBERS):
        _deal_again(file)
    uploads.hold(st.context.cookies, unofficial.this_tab(), now.upload, form())


def ask_for_file(link: Link) -> None:
    """Ask for a link's file in place of the page's figures, which would show other data."""
    now = state.visit()
    page, label = ("cases", "Open the case file") if "case" in link.file else ("data", "Upload the file")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.page_link(addresses.page_file(page), label=f"**{label} →**")
        st.button("Go on without it", on_click=state.start_over, args=[now.room.defaults])


def zip_uploader(label: str, **options: Any) -> Sequence[Any]:
    """Draw an uploader for `as_zip`. It takes a folder's files too, because Safari unpacks a zip as it downloads it."""
    files = st.file_uploader(label, accept_multiple_files=True, **options)
    st.caption("If your browser unpacked the zip, drop its folder here, or choose all the files in it.")
    return files


def as_zip(files: Sequence[Any]) -> tuple[str, bytes]:
    """Return a name and a zip: the last file if it is one, or else all the files, packed again."""
    if files[-1].name.lower().endswith(".zip"):
        return files[-1].name, files[-1].getvalue()
    return "", packing.pack({file.name: file.getvalue() for file in files})


def _drop_upload() -> None:
    now = state.visit()
    now.kept.pop("upload form", None)
    now.kept.pop("upload results", None)
    now.waiting = None
    if now.upload is not None and now.chosen.get("dataset") == OWN_DATA:
        state.start_over(now.room.defaults)
    now.upload = None


def clear_everything() -> None:
    now = state.visit()
    pin_store.clear()
    now.kept.pop("lesson steps", None)
    uploads.forget(st.context.cookies)
    _drop_upload()
    now.kept["cleared"] = now.kept.get("cleared", 0) + 1
    now.news.append("Your pins, notes, verdicts, answers and upload are deleted.")


def closed_by(data: Dataset) -> str:
    """What the visitor is told if `data` takes the place of another file. A tab holds one."""
    old = state.visit().upload
    if old is None or dict(old.origin)["digest"] == dict(data.origin)["digest"]:
        return ""
    if isinstance(old, CaseData):
        return f"{old.title} is closed. Your verdict and pins stay in this browser, for when you open it again."
    return f"{dict(old.origin)['file']} is closed. To return to it, choose it again under Class, Your data."


def use_upload(data: Dataset) -> NoReturn:
    """Show a new upload: where a link that was waiting for this file leads, or else on the Overview."""
    now = state.visit()
    link = now.waiting
    closed = closed_by(data)
    now.upload = data
    if link and link.file.get("digest") == dict(data.origin)["digest"]:
        state.start_over(link.settings)
        now.place = link.place
        # Set here, or the change of page would close the link's tab. A link to the form itself has nothing to show.
        page = now.page = "overview" if link.page in ("", "data") else link.page
    else:
        general = {name: text for name, text in now.chosen.items() if not SETTINGS[name].per_dataset}
        state.start_over(general | {"dataset": OWN_DATA})
        page = "overview"
        if link:
            now.news.append("This is not the file that the link was made from, so its settings are not used.")
    now.notices = [closed] if closed else []
    st.switch_page(addresses.page_file(page))
