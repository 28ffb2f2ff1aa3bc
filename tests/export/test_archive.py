import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from applying import BUNDLED

import lincore
from lincore.base import NotApplicable
from lincore.catalogue.resolve import resolve_strictly
from lincore.export import archive, pictures
from lincore.export.snapshot import Snapshot


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


def with_trace(snapshot, **trace):
    figure = json.loads(snapshot.spec)
    figure["data"].append(trace)
    return replace(snapshot, spec=json.dumps(figure))


def test_a_zip_loads_again_whole(pin, monkeypatch):
    pins = [
        pin(note="<b>é</b>\n=1+1", details="More to say.", csv="class\nAdélie\n"),
        pin("epsilon-play"),
        pin("output-surface"),
    ]
    monkeypatch.setattr(archive, "find_chrome", lambda: None)
    content = archive.to_zip(pins)
    assert archive.from_zip(content) == pins
    members = unzipped(content)
    assert all(text in members["handout.html"].decode() for text in ("&lt;b&gt;é", "More to say."))
    assert members["01-confusion-matrix.csv"] == "\ufeffclass\nAdélie\n".encode()


@pytest.mark.parametrize("version", range(1, archive.FORMAT.version + 1))
def test_a_zip_of_each_format_version_opens(version):
    (found,) = archive.from_zip((Path(__file__).parent / f"version-{version}.zip").read_bytes())
    assert (found.panel, found.settings["model"]) == ("confusion-matrix", "svm")
    assert found.note == f"Kept from version {version}"
    assert found.csv.splitlines()[1] == "setosa,14,1,0"


def test_verdicts_and_answers_load_again_without_any_pin():
    kept = archive.read((Path(__file__).parent / "version-3.zip").read_bytes())[1]
    assert [verdict["notes"] for verdict in kept.verdicts.values()] == ["It is known too late é"]
    assert kept.lessons == {"fairness": {"step": 2, "answers": {"first": "yes"}}}
    assert archive.read(archive.to_zip([], kept)) == ([], kept)


def test_a_zip_that_was_unpacked_and_zipped_again_with_its_folder_loads(pin):
    members = unzipped(archive.to_bare_zip([pin(note="Mine")]))
    as_macos_does = {"my pins/": b""} | {f"my pins/{name}": content for name, content in members.items()}
    as_macos_does |= {f"__MACOSX/my pins/._{name}": b"\0\5" for name in members}
    assert archive.from_zip(zipped(as_macos_does)) == [pin(note="Mine")]
    with pytest.raises(ValueError, match=r"one snapshots\.json, and holds 2"):
        archive.from_zip(zipped(as_macos_does | {f"other/{name}": content for name, content in members.items()}))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda manifest: manifest["snapshots"][1].pop("note"), "snapshot 2 has no `note`"),
        (lambda manifest: manifest["snapshots"][0].update(settings=[]), "snapshot 1 has a `settings` that is not an"),
        (lambda manifest: manifest["snapshots"][1].update(table="gone.csv"), "in snapshot 2, gone.csv is missing"),
        (lambda manifest: manifest.pop("version"), "it has no `version`"),
        (lambda manifest: manifest.update(version="1"), "`version` that is not a whole number"),
        (lambda manifest: manifest.update(version=4), "it is version 4, and this lincore reads up to version 3"),
        (lambda manifest: manifest.update(verdicts={"a": {"flaw": "leak"}}), "a verdict has no `where`"),
        (lambda manifest: manifest.update(lessons={"a": {"step": "2"}}), "a lesson has a `step` that is not a whole"),
        (lambda manifest: manifest.update(format="slides"), "its format is 'slides'"),
        (lambda manifest: manifest.update(snapshots=manifest["snapshots"] * 21), "more than 40"),
    ],
)
def test_a_bad_manifest_is_refused_with_the_entry_and_the_field(pin, spoil, cause):
    members = unzipped(archive.to_bare_zip([pin(), pin()]))
    manifest = json.loads(members[archive.FORMAT.manifest])
    spoil(manifest)
    with pytest.raises(ValueError, match=cause):
        archive.from_zip(zipped(members | {archive.FORMAT.manifest: json.dumps(manifest)}))


@pytest.mark.parametrize(
    ("trace", "cause"),
    [
        ({"type": "scatter", "text": ["<a href='x'>here</a>"]}, "markup"),
        ({"type": "scatter", "text": ["<b style='x'>"]}, "markup"),
        ({"type": "image", "source": "x.png"}, "outside image"),
        ({"type": "choropleth"}, "choropleth"),
        ({"type": "scatter", "nonsense": 1}, "nonsense"),
    ],
)
def test_a_figure_that_could_link_or_fetch_is_refused(pin, trace, cause):
    with pytest.raises(ValueError, match=f"in snapshot 1, .*{cause}"):
        archive.from_zip(archive.to_bare_zip([with_trace(pin(), **trace)]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"nothing", "not a zip"),
        (zipped({"essay.txt": "words"}), "one snapshots.json, and holds none"),
        (zipped({archive.FORMAT.manifest: "{\n,"}), "not valid JSON at line 2"),
    ],
    ids=["no zip", "another zip", "no JSON"],
)
def test_other_files_are_refused_with_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        archive.from_zip(content)


def test_one_member_cannot_be_read_again_and_again_past_the_limit(pin, monkeypatch):
    members = unzipped(archive.to_bare_zip([pin()]))
    manifest = json.loads(members[archive.FORMAT.manifest])
    manifest["snapshots"] *= 40
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 40 * len(pin().spec))
    with pytest.raises(ValueError, match=r"unpacked, it is .* and the limit is"):
        archive.from_zip(zipped(members | {archive.FORMAT.manifest: json.dumps(manifest)}))


@pytest.mark.parametrize("limit", ["MAX_ZIP_BYTES", "MAX_UNPACKED_BYTES"])
def test_what_would_make_a_zip_too_large_to_load_is_left_out_and_named(pin, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 500_000)  # the handout's copy of Plotly is larger
    monkeypatch.setattr(archive, "find_chrome", lambda: None)
    content = archive.to_zip([pin()])
    assert len(content) < 500_000
    assert archive.from_zip(content) == [pin()]
    assert unzipped(content)["left-out.txt"].startswith(b"handout.html")


def test_a_broken_chrome_does_not_stop_the_zip(pin, monkeypatch):
    def fail(_):
        raise ValueError("Chrome could not draw the image")

    monkeypatch.setattr(archive, "find_chrome", lambda: "chrome")
    monkeypatch.setattr(pictures, "to_pngs", fail)
    content = archive.to_zip([pin()])
    assert archive.from_zip(content) == [pin()]
    assert b"Chrome could not" in unzipped(content)["left-out.txt"]


def awkward_table(folder):
    """Two classes and a group, with names that look like markup."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(160, 2)), columns=["<b>a</b>", "x < $y$"])
    table["source"] = random.choice(["<a href='x'>", "<18"], len(table))
    table["<y>"] = np.where(table.iloc[:, 0] + table.iloc[:, 1] ** 2 + random.normal(size=160) > 1, ">50K", "<=50K")
    table.to_csv(folder / "awkward.csv", index=False)
    return lincore.read_table(folder / "awkward.csv", "<y>", group="source")


@pytest.mark.thorough
def test_a_pin_of_every_panel_loads_again(tmp_path):
    quick = {"res": 10, "nb_samples": 4, "folds": 2, "tries": 1, "grid_size": 3, "lime_samples": 50}
    own = awkward_table(tmp_path)
    choices = [
        resolve_strictly(quick | {"model": "mlp"}, own),
        resolve_strictly(quick | {"model": "tree"}, own),
        resolve_strictly(quick | {"model": "additive"}, own),
        resolve_strictly(quick),
        resolve_strictly(quick | {"model": "rule-list"}),
        resolve_strictly(quick | {"dataset": "reviews"}),
        resolve_strictly(quick | {"dataset": "bikes", "model": "linear"}),
        resolve_strictly(quick | {"dataset": "fashion-mnist", "model": "cnn"}),
        resolve_strictly(quick | {"dataset": "fashion-mnist", "model": "attention"}),
    ]
    for panel in BUNDLED.values():
        snapshot = None
        for settings in choices:
            with suppress(NotApplicable):
                snapshot = snapshot or Snapshot.take(panel, settings)
        assert snapshot, panel.name
        assert archive.from_zip(archive.to_bare_zip([snapshot])) == [snapshot]
