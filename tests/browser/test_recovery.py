"""A page that comes back from an outage is alive, and the first click or move counts."""

import io
import json
import re
import zipfile

import pandas as pd
import pytest
from on_screen import address, choose, expect_address, expect_engines
from playwright.sync_api import expect
from visitor import REMEMBER_SOCKETS, button, card, download, go_to, notes, pin, upload

from benchmarks.harness import ROOT, STREAMLIT, free_port, server, settle
from lincore.catalogue.panels import PAGES
from lincore.export import archive

pytestmark = pytest.mark.thorough

QUICK = "dataset=iris&model=logistic&res=20"
NEEDS = {"network": "dataset=fashion-mnist&model=mlp&tab=between-images"}
CASE = ROOT / "tests" / "cases" / "version-1" / "table-case.zip"
# Streamlit drops an absent visitor's session after two minutes. With this option it does so at once.
FORGETFUL = (*STREAMLIT, ROOT / "app.py", "--server.disconnectedSessionTTL=0")
# As after a laptop wakes: the socket looks open, and closes when the first message fails.
DEAD_SOCKETS = """{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) { this.isDead ? this.close() : send.call(this, message); };
}"""
CONNECTED = "[data-test-connection-state=CONNECTED]"


@pytest.fixture(scope="module")
def forgetful(chrome):
    with server(FORGETFUL) as started:
        yield started


@pytest.fixture
def context(browser, script_errors):
    made = browser.new_context(viewport={"width": 1366, "height": 768})
    made.add_init_script(DEAD_SOCKETS + REMEMBER_SOCKETS)
    yield made
    made.close()
    # Streamlit logs each message that it could not send, and each try to reconnect.
    noise = re.compile("disconnected from server|internet|in reaching server")
    script_errors[:] = [error for error in script_errors if not noise.search(error)]


def tab(context, url):
    page = context.new_page()
    page.goto(url)
    return settle(page)


def sleep(page):
    """The next message is lost, and the session with it."""
    settle(page).evaluate("sockets.at(-1).isDead = true")
    return page


def expire(page):
    """The page has connected to a new session before anything is pressed."""
    count = settle(page).evaluate("sockets.at(-1).close(), sockets.length")
    page.wait_for_function(f"sockets[{count}]?.readyState === WebSocket.OPEN")
    return page


def give_verdict(page, reasoning):
    page.get_by_label("What is wrong?").select_option("none")
    page.get_by_label("Your reasoning").fill(reasoning)
    expect(button(page, "Download hand-in")).to_be_enabled()


def open_case(page, files=CASE):
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_text("The symptom.")).to_be_visible()
    return settle(page)


def reasoning_in(hand_in):
    return json.loads(zipfile.ZipFile(io.BytesIO(hand_in)).read("verdict.json"))["notes"]


def answer_a_step(page):
    page.get_by_role("radio").last.check()
    button(page, "Commit to this answer").click()
    expect(page.locator(".lincore-question.is-revealed")).to_be_visible()


def grip(page):
    """Press the middle of a slider, if the page has one. Gives the slider and its setting's name."""
    for slider in page.locator("input[type=range]:enabled:visible").all()[:1]:
        slider.hover()
        page.mouse.down()
        key = slider.evaluate("slider => slider.closest('[class*=st-key-]').className")
        return slider, re.search(r"st-key-(\S+)", key)[1]
    return None, None


def test_every_page_of_figures_outlives_its_session_and_a_restart_during_a_drag(context):
    port = free_port()
    pages = {}
    with server(FORGETFUL, port=port) as first:
        for count, name in enumerate(PAGES, 1):
            page = pages[name] = tab(context, f"{first.url}/{name.replace('overview', '')}?{NEEDS.get(name, QUICK)}")
            before = address(page)
            button((sleep, expire)[count % 2](page), "Pin").first.click()
            expect(page.get_by_text(f"now holds {count}.")).to_be_visible()
            assert address(settle(page)) == before
            page.get_by_text("Download", exact=True).first.click()
            expect(button(page, "CSV")).to_be_visible()
        held = {name: grip(page) for name, page in pages.items()}

    moved = {}
    for name, (slider, setting) in held.items():
        if slider:
            before = slider.get_attribute("aria-valuetext")
            box = slider.bounding_box()
            pages[name].mouse.move(box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2)
            expect(slider).not_to_have_attribute("aria-valuetext", before)
            moved[name] = {setting: slider.get_attribute("aria-valuetext")}
            if name != "overview":  # that one is still held when the server is back
                pages[name].mouse.up()
    assert len(moved) > len(PAGES) / 2

    with server(FORGETFUL, port=port):
        expect_engines(pages["overview"], "linearity-map", model="logistic", res=20, **moved["overview"])
        pages["overview"].mouse.up()
        for name, page in pages.items():
            expect(page.locator(CONNECTED)).to_have_count(1)
            assert len(pd.read_csv(io.BytesIO(download(page, "CSV")))) > 0
            expect_address(page, **moved.get(name, {}))
            expect(settle(page).locator(".is-behind")).to_have_count(0)


def test_the_class_pages_outlive_their_sessions_and_ask_for_what_a_restart_took(context, penguins_csv):
    port = free_port()
    with server(FORGETFUL, port=port) as first:
        data = tab(context, f"{first.url}/data?{QUICK}")
        data.locator("input[type=file]").set_input_files(penguins_csv)
        expect(button(data, "Use this data")).to_be_visible()
        button(sleep(data), "Use this data").click()
        expect_address(data, file="penguins.csv")
        go_to(settle(data), "Class", "Your data").reload()
        expect(data.get_by_text("penguins.csv: 344 rows")).to_be_visible()

        lesson = tab(context, f"{first.url}/lessons?lesson=what-linear-means&step=1")
        answer_a_step(sleep(lesson))

        case = open_case(tab(context, f"{first.url}/cases"))
        give_verdict(case, "Before the outage")
        for outage in (sleep, expire):
            assert reasoning_in(download(outage(case), "Download hand-in")) == "Before the outage"

        practice = tab(context, f"{first.url}/cases?dataset=own-data&case=1000")
        practice.get_by_label("What is wrong?").select_option("none")
        snapshots = tab(context, f"{first.url}/snapshots?{QUICK}")
        assert len(archive.read(download(sleep(snapshots), "Download zip"))[1].verdicts) == 2

        on_case = tab(context, case.url.replace("/cases", "/") + "&res=20")
        slider, setting = grip(on_case)
        moved = {setting: slider.get_attribute("aria-valuetext")}

    on_case.mouse.up()
    case.get_by_label("Your reasoning").fill("With no server")
    with snapshots.expect_download(timeout=90_000) as started:
        button(snapshots, "Download zip").click(force=True)  # it is greyed out
        with server(FORGETFUL, port=port):
            verdicts = archive.read(started.value.path().read_bytes())[1].verdicts
            assert "With no server" in [verdict["notes"] for verdict in verdicts.values()]
            button(lesson, "Next").click()
            expect_address(lesson, step="2")
            button(practice, "Check my verdict").click()
            expect(practice.get_by_text("of 2 points.")).to_be_visible()
            expect(data.get_by_text("This link needs the file penguins.csv")).to_be_visible()

            expect(case.get_by_text("This link needs table-case.zip")).to_be_visible()
            settle(case).get_by_role("link", name="Overview").click()
            expect(case.get_by_role("link", name="Open the case file")).to_be_visible()
            expect(case.locator(".lincore-card")).to_have_count(0)
            case.reload()
            case.get_by_role("link", name="Open the case file").click()
            expect(button(case, "Deal a practice case")).to_be_visible()
            settle(case).locator("input[type=file]").set_input_files(CASE)
            case.get_by_role("link", name="Brief and verdict").click()
            assert reasoning_in(download(case, "Download hand-in")) == "With no server"

            expect_address(on_case, file="table-case.zip", **moved)


def test_a_short_outage_loses_no_click_and_repeats_none(context, running):
    page = tab(context, f"{running.url}/?{QUICK}")
    pin(sleep(page), "linearity-map", "now holds 1")
    pin(expire(page), "confusion-matrix", "now holds 2")
    expect(notes(go_to(settle(expire(page)), "Class", "Snapshots"))).to_have_count(2)


def test_a_choice_of_any_kind_counts_though_its_message_was_lost(context, forgetful):
    page = tab(context, f"{forgetful.url}/performance?{QUICK}")
    choose(sleep(page), "dataset", "Moons")
    expect_address(page, dataset="moons", model="logistic")
    sleep(page).get_by_text("Download", exact=True).first.click()
    expect(button(page, "CSV")).to_be_visible()
    expect(button(settle(page), "CSV")).to_be_visible()
    sleep(page).get_by_role("tab", name="Threshold").click()
    expect(card(page, "threshold")).to_be_visible()
    go_to(sleep(page), "Class", "Snapshots")
    expect_address(page, dataset="moons", model="logistic")


def test_the_zip_brings_back_all_that_clear_deletes_even_as_a_folder(context, forgetful, tmp_path):
    page = tab(context, f"{forgetful.url}/lessons?lesson=what-linear-means&step=1")
    answer_a_step(page)
    zipfile.ZipFile(CASE).extractall(tmp_path / "case")  # as Safari does
    open_case(go_to(settle(page), "Class", "Cases"), list((tmp_path / "case").iterdir()))
    give_verdict(page, "Nothing stands out é")
    pin(tab(context, f"{forgetful.url}/?{QUICK}"), "confusion-matrix", "now holds 1").close()
    notes(go_to(page, "Class", "Snapshots")).fill("Mine")
    progress = page.evaluate("lincoreStore.progress.read()")
    zipfile.ZipFile(io.BytesIO(download(page, "Download zip"))).extractall(tmp_path / "work")

    button(page, "Clear").click()
    button(page, "Delete them all").click()
    expect(page.get_by_text("This browser keeps no pins. On a shared")).to_be_visible()
    button(page, "Load a zip").click()
    page.locator("input[type=file]").set_input_files(list((tmp_path / "work").iterdir()))
    expect(page.get_by_text("It keeps your verdict on 1 case and your progress")).to_be_visible()
    expect(notes(page)).to_have_value("Mine")
    assert page.evaluate("lincoreStore.progress.read()") == progress
    open_case(tab(context, f"{forgetful.url}/cases"))
    assert reasoning_in(download(context.pages[-1], "Download hand-in")) == "Nothing stands out é"


def test_an_upload_says_that_it_closes_the_case(context, forgetful, penguins_csv):
    page = open_case(tab(context, f"{forgetful.url}/cases"))
    upload(go_to(page, "Class", "Your data"), penguins_csv)
    expect(page.get_by_text("is closed. Your verdict and pins stay in this browser")).to_be_visible()
    assert "case" not in address(page)


def test_pins_that_the_browser_cannot_store_outlive_the_session(context, forgetful):
    context.add_init_script("indexedDB.open = () => { throw new DOMException('denied', 'SecurityError'); }")
    page = pin(tab(context, f"{forgetful.url}/?{QUICK}"), "confusion-matrix", "store is off")
    expect(card(page, "confusion-matrix")).to_be_visible()
    notes(go_to(page, "Class", "Snapshots")).fill("Only in this tab")
    (kept,) = archive.from_zip(download(expire(page), "Download zip"))
    assert kept.note == "Only in this tab"


@pytest.mark.parametrize("label", ["Download zip", "Download hand-in", "Check my verdict"])
def test_a_press_counts_while_the_pins_travel_to_a_new_session(context, forgetful, label):
    is_practice = label == "Check my verdict"
    if is_practice:
        page = tab(context, f"{forgetful.url}/cases?dataset=own-data&case=1000")
        page.get_by_label("What is wrong?").select_option("none")
    else:
        page = open_case(tab(context, f"{forgetful.url}/cases"))
        give_verdict(page, "Sound")
    if label == "Download zip":
        go_to(settle(page), "Class", "Snapshots")
    expect(button(page, label)).to_be_enabled()

    settle(page).evaluate("void (lincoreStore.queue = new Promise((go) => (window.sendPins = go)))")
    expire(page).wait_for_function("lincoreRecovery.stage === 'alive'")
    expect(button(page, label)).to_be_disabled()
    button(page, label).click(force=True)

    if is_practice:
        page.evaluate("sendPins()")
        expect(page.get_by_text("of 2 points.")).to_be_visible()
        return
    with page.expect_download() as started:
        page.evaluate("sendPins()")
    saved = started.value.path().read_bytes()
    if label == "Download zip":
        (verdict,) = archive.read(saved)[1].verdicts.values()
        assert verdict["notes"] == "Sound"
    else:
        assert reasoning_in(saved) == "Sound"


def test_cards_and_sliders_live_though_a_second_run_came_before_their_script(context, running):
    held = []
    page = context.new_page()
    page.route("**/live/cards-*.js", lambda route: held.append(route))
    page.goto(f"{running.url}/?{QUICK}", wait_until="commit")
    expect(card(page, "linearity-map").locator(".lincore-card")).to_be_attached()
    choose(page, "dataset", "Moons")
    expect_address(page, dataset="moons")
    expect(page.locator("[data-test-script-state=notRunning]")).to_have_count(1)
    for route in held:
        route.continue_()

    expect_engines(page, "linearity-map", dataset="moons", model="logistic", res=20)
    slider, setting = grip(settle(page))
    moved = {setting: slider.get_attribute("aria-valuetext")}
    expect_engines(page, "linearity-map", dataset="moons", model="logistic", res=20, **moved)
