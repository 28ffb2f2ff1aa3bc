"""The server's half of storing pins, against a stand-in for the browser's half."""

import base64
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lincore.catalogue.panels import PANELS
from lincore.catalogue.resolve import resolve_strictly
from lincore.export import archive
from lincore.export.snapshot import Snapshot
from lincore.hosts.streamlit import pin_store
from lincore.hosts.streamlit import pins as module
from lincore.hosts.streamlit.pins import Pin, Pins


class Browser:
    def __init__(self):
        self.records = {}
        self.notes = {}

    def report(self, pins, sends_records=True):
        orders = pins.orders()
        for name in orders["delete"]:
            self.records.pop(name, None)
            self.notes.pop(name, None)
        for name, order in orders["save"].items():
            self.records[name] = order["record"]
            self.notes[name] = order["note"]
        stored = {name: record["size"] for name, record in self.records.items()}
        records = dict(self.records) if sends_records else {}
        return {"turn": orders["turn"], "edits": 0, "problem": "", "notes": dict(self.notes)} | {
            "stored": stored,
            "records": records,
        }

    def new_tab(self):
        pins = Pins()
        pins.hear(self.report(pins))
        return pins


@pytest.fixture
def snapshot():
    return Snapshot.take(PANELS["confusion-matrix"], resolve_strictly({}))


def pinned(browser, snapshots):
    pins = Pins()
    pins.add(snapshots)
    return pins, pins.hear(browser.report(pins, sends_records=False))


def test_a_new_tab_gets_the_pins_in_their_order_with_their_notes(snapshot):
    browser = Browser()
    snapshots = [replace(snapshot, note=str(number)) for number in range(12)]
    pinned(browser, snapshots[:11])
    assert pinned(browser, snapshots[11:])[1] == ["Pinned. The Snapshots page, under Class, now holds 12."]
    assert browser.new_tab().snapshots() == snapshots


def test_a_report_from_before_the_last_change_is_ignored(snapshot):
    browser = Browser()
    pins, _ = pinned(browser, [snapshot])
    stale = browser.report(pins)
    pins.remove(next(iter(pins.held)))
    pins.hear(stale)
    assert (pins.snapshots(), pins.has_orders) == ([], True)


def test_the_limit_counts_pins_from_earlier_visits(snapshot, monkeypatch):
    monkeypatch.setattr(archive, "MOST_PINS", 2)
    browser = Browser()
    pinned(browser, [snapshot] * 2)
    pins, news = pinned(browser, [replace(snapshot, note="one too many")])
    assert news[0].startswith("Nothing was added. The limit is")
    pins.hear(browser.report(pins))
    assert browser.new_tab().snapshots() == [snapshot] * 2
    with pytest.raises(ValueError, match="limit"):
        pins.add([snapshot])


def test_a_figure_that_would_not_load_again_is_not_pinned(snapshot):
    with pytest.raises(ValueError, match="markup"):
        Pins().add([replace(snapshot, spec=snapshot.spec.replace("setosa", "<a href='x'>"))])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"zip": None}, "no `zip`"),
        ({"zip": "AAAA"}, "not a zip"),
        ({"zip": "A"}, "base64"),
    ],
)
def test_a_damaged_record_is_named_and_the_others_load(snapshot, change, cause):
    browser = Browser()
    pinned(browser, [snapshot] * 2)
    browser.records[min(browser.records)] |= change
    pins = browser.new_tab()
    assert (pins.snapshots(), pins.missing) == ([snapshot], [])
    assert cause in pins.unreadable[min(browser.records)]


@pytest.mark.thorough
@pytest.mark.parametrize("packs_well", [False, True])
def test_as_many_large_pins_as_are_allowed_make_a_zip_that_loads(snapshot, packs_well, monkeypatch):
    noise = base64.b64encode(np.random.default_rng(0).bytes(4 * 10**6)).decode()
    large = replace(
        snapshot, csv="x\n" + ("0\n" * 8 * 10**6 if packs_well else noise), note="é" * pin_store.LONGEST_NOTE
    )
    pins = Pins()
    with pytest.raises(ValueError, match="limit"):
        for _ in range(archive.MOST_PINS):
            pins.add([large])
    assert sum(pins.sizes.values()) + Pin.of(large).size > module.MOST_BYTES
    monkeypatch.setattr(archive, "find_chrome", lambda: None)
    content = archive.to_zip(pins.snapshots())
    assert len(content) <= 50 * 10**6
    assert archive.from_zip(content) == pins.snapshots()


def test_a_record_that_version_1_left_in_a_browser_opens():
    record = json.loads(Path(__file__).with_name("pin-record-1.json").read_text())
    assert Pin.of_record(record).snapshot.csv.splitlines()[1] == "setosa,14,1,0"


def test_the_zip_holds_a_pin_that_cannot_be_shown_as_it_is(snapshot):
    browser = Browser()
    pinned(browser, [snapshot])
    (name,) = browser.records
    browser.records[name]["version"] = 2
    with zipfile.ZipFile(io.BytesIO(browser.new_tab().to_zip())) as saved:
        assert archive.from_zip(saved.read(f"unreadable-{name}.zip")) == [snapshot]
