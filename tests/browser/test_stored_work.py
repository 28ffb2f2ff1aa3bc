"""Pins, notes and uploads outlast what can happen to a tab, a connection or a server."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from visitor import REMEMBER_SOCKETS, button, card, download, go_to, notes, pin, pinned_pictures, upload

from benchmarks.harness import ROOT, STREAMLIT, free_port, server, settle
from lincore.export import archive

QUICK = "?dataset=iris&model=logistic&res=20"
ON_THE_STORE = """work => new Promise(done => indexedDB.open('lincore /').onsuccess = ({target}) => {
    const transaction = target.result.transaction(['pins', 'notes'], 'readwrite');
    const request = eval(work)(transaction.objectStore('pins'), transaction.objectStore('notes'));
    transaction.oncomplete = () => done(request.result);
})"""


@pytest.fixture
def table(penguins_csv):
    penguins = pd.read_csv(penguins_csv)
    penguins[["bill_length_mm", "body_mass_g", "sex", "species"]].to_csv(penguins_csv, index=False)
    return penguins_csv


def with_two_pins(page):
    pin(page, "linearity-map", "now holds 1")
    pin(page, "confusion-matrix", "now holds 2")
    return go_to(page, "Class", "Snapshots")


def another_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return settle(tab)


@pytest.mark.thorough
def test_work_survives_a_reload_a_closed_tab_a_lost_connection_and_a_restart(browser, table, script_errors):
    port = free_port()
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.add_init_script(REMEMBER_SOCKETS)
    # Streamlit drops an absent visitor's state after two minutes. Here it does so at once.
    command = (*STREAMLIT, ROOT / "app.py", "--server.disconnectedSessionTTL=0")
    with server(command, port=port) as first:
        page = context.new_page()
        page.goto(f"{first.url}/data{QUICK}")
        with_two_pins(upload(page, table))
        pictures = pinned_pictures(page, 2)
        notes(page).first.press_sequentially("Bends between é")

        def assert_all_is_there(note):
            assert pinned_pictures(page, 2) == pictures
            expect(notes(page).first).to_have_value(note)

        page.reload()  # with the cursor still in the note
        assert_all_is_there("Bends between é")
        expect(page.get_by_text("holds your upload penguins")).to_be_visible()

        address = page.url
        page.close()
        page = context.new_page()
        page.goto(address)
        assert_all_is_there("Bends between é")

        context.set_offline(True)
        page.evaluate("sockets.forEach(socket => socket.close())")
        expect(page.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)
        notes(page).first.fill("Written offline")
        context.set_offline(False)
        expect(page.locator("[data-test-connection-state=CONNECTED]")).to_have_count(1)
        assert_all_is_there("Written offline")
        assert b"Written offline" in download(page, "Download handout")
        overview = another_tab(page, address.replace("/snapshots", "/"))
        expect(card(overview, "permutation-importance")).to_contain_text("bill_length_mm")
        overview.close()
        assert not [path for path in first.log.parent.rglob("*") if path != first.log]

    notes(page).last.fill("Written with no server")
    with server(command, port=port):
        expect(page.get_by_text("This link needs the file penguins")).to_be_visible(timeout=90_000)
        assert_all_is_there("Written offline")
        kept = archive.from_zip(download(page, "Download zip"))
        assert [(found.panel, found.note) for found in kept] == [
            ("linearity-map", "Written offline"),
            ("confusion-matrix", "Written with no server"),
        ]
    context.close()
    # Streamlit logs each message that it could not send, and each try to reconnect.
    script_errors[:] = [error for error in script_errors if not re.search("disconnected from server|internet", error)]


def test_a_note_typed_just_before_download_is_in_it_and_outlasts_a_reload(visit):
    page = with_two_pins(visit(QUICK))
    for words in ("The last word", "and one more"):
        notes(page).last.fill(words)
        assert words.encode() in download(page, "Download handout")
    page.reload()
    expect(notes(page).last).to_have_value("and one more")


@pytest.mark.thorough
def test_the_news_of_a_pin_takes_no_click(visit):
    page = pin(visit(QUICK, 1366, 768), "linearity-map", "now holds 1")
    news = page.get_by_test_id("stToast").bounding_box()
    assert news["y"] > 768 / 2
    under = "({x, y}) => document.elementFromPoint(x + 30, y + 20).closest('[data-testid=stToastContainer]')"
    assert page.evaluate(under, news) is None


def test_a_double_click_removes_one_pin_which_comes_back_with_its_note(visit):
    page = with_two_pins(visit(QUICK))
    notes(page).first.fill("Mine")
    remove = button(page, "Remove").first
    remove.scroll_into_view_if_needed()
    box = remove.bounding_box()
    page.mouse.dblclick(box["x"] + 9, box["y"] + 9)
    expect(button(page, "Undo")).to_be_visible()
    settle(page).mouse.click(box["x"] + 9, box["y"] + 9)  # a slower second click
    expect(notes(settle(page))).to_have_count(1)
    button(page, "Undo").click()
    expect(page.get_by_text("keeps 2 pins")).to_be_visible()
    page.reload()
    expect(notes(page).first).to_have_value("Mine")
    expect(notes(page)).to_have_count(2)


@pytest.mark.thorough
def test_two_tabs_share_their_pins_and_clear_empties_both(visit, running, table):
    page = upload(visit(f"data{QUICK}"), table)
    address = page.url
    expect(visit(address.split("/", 3)[3]).get_by_text("This link needs the file")).to_be_visible()  # a stranger
    snapshots = another_tab(page, f"{running.url}/snapshots")
    pin(page, "linearity-map", "now holds 1")
    expect(notes(snapshots)).to_have_count(1)
    notes(snapshots).fill("Private")
    button(snapshots, "Clear").click()
    button(snapshots, "Delete them all").click()
    expect(snapshots.get_by_text("This browser keeps no pins. On a shared")).to_be_visible()
    for count in ("pins => pins.count()", "(pins, notes) => notes.count()"):
        assert snapshots.evaluate(ON_THE_STORE, count) == 0
    go_to(page, "Class", "Snapshots")
    expect(page.get_by_text("This browser keeps no pins. On a shared")).to_be_visible()
    assert "own-data" not in page.url
    expect(another_tab(page, address).get_by_text("This link needs the file")).to_be_visible()


@pytest.mark.thorough
@pytest.mark.parametrize("problem", ["off", "full"])
def test_a_store_that_is_off_or_full_says_so_and_the_pins_still_download(visit, running, problem):
    def spoil(page):
        if problem == "off":
            page.add_init_script("indexedDB.open = () => { throw new DOMException('denied', 'SecurityError'); }")
        else:
            tools = page.context.new_cdp_session(page)
            tools.send("Storage.overrideQuotaForOrigin", {"origin": running.url, "quotaSize": 1})

    page = pin(visit(QUICK, before=spoil), "linearity-map", f"this browser's store is {problem}")
    expect(go_to(page, "Class", "Snapshots").get_by_text(f"store is {problem}, so")).to_be_visible()
    notes(page).fill("Only in this tab")
    assert b"Only in this tab" in download(page, "Download handout")


@pytest.mark.thorough
def test_a_stored_pin_from_a_newer_lincore_is_named_and_left_alone(visit):
    page = with_two_pins(visit(QUICK))
    page.evaluate(ON_THE_STORE, f"pins => pins.put({{version: 2, size: 4, zip: 'AAAA'}}, '{'0' * 24}')")
    page.reload()
    expect(page.get_by_text("It is version 2, and this lincore reads version 1")).to_be_visible()
    expect(notes(page)).to_have_count(2)
    assert page.evaluate(ON_THE_STORE, "pins => pins.count()") == 3


@pytest.mark.thorough
def test_a_link_made_on_an_upload_leads_to_its_page_and_tab_once_the_file_is_there(visit, table):
    query = upload(visit(f"data{QUICK}"), table).url.partition("?")[2]
    page = visit(f"performance?{query}&tab=mistakes&seed=4")
    upload(go_to(page, "Class", "Your data"), table)
    expect(page.get_by_role("heading", name="Performance")).to_be_visible()
    expect(page.get_by_role("tab", name="Mistakes")).to_have_attribute("aria-selected", "true")
    assert "seed=4" in page.url
