"""Open a case, read its brief and give a verdict. A practice case then shows its flaw; any other gives a hand-in."""

import secrets

import streamlit as st

from lincore.cards.pages import tabs_with
from lincore.cases import case_file
from lincore.cases.case import Case, CaseData
from lincore.cases.dealing import NEW_PRACTICE_NUMBERS, practice_data
from lincore.cases.hand_in import HandIn
from lincore.cases.proof import EVIDENCE_POINTS, most_points, points, proof_of
from lincore.cases.roster import file_stem
from lincore.cases.solution import Exhibit, solution
from lincore.cases.verdict import FLAWS, MEANINGS, RULE, Verdict
from lincore.catalogue.panels import PAGES, PANELS
from lincore.export.snapshot import Snapshot
from lincore.hosts.server import addresses, uploads
from lincore.hosts.streamlit import cases, pin_store, state, upload_restore
from lincore.hosts.streamlit.chart import chart
from lincore.hosts.streamlit.pins import Pins
from lincore.hosts.streamlit.text import as_typed
from lincore.hosts.streamlit.waiting import showing_progress
from lincore.words import number, percent

# For each flaw: the panel to start from, and what to do there.
ADVICE = {
    "leak": ("permutation-importance", "When is each column that it leans on known?"),
    "proxy": (
        "fairness-rates",
        "Compare the *selection rate* across each group column. To test a column, take it out of *Features*, under "
        "*Data and training* in the sidebar.",
    ),
    "labels": ("fairness-rates", "Slice the errors by each column that says how the record was made."),
    "reversal": ("partial-dependence", "Follow each column that should act gradually. Does its curve turn back?"),
    "pocket": ("partial-dependence-2d", "Try each pair of the columns that should act gradually. Is a corner off?"),
    "cliff": ("partial-dependence", "Trees always make small steps. Does one step make half of the whole curve?"),
    "tag": (
        "permutation-importance",
        "Does it lean on a corner? *See the data*, in the sidebar, shows each class's images. The place is the class "
        "that has the mark.",
    ),
    "shortcut": ("word-summary", "Is a filing word among those that move it most? The place is that word."),
}


def take(data: CaseData) -> None:
    """Go where a link that was waiting for this case leads, or else stay for the brief."""
    now = state.visit()
    now.kept["cases opened"] = now.kept.get("cases opened", 0) + 1
    if now.waiting and now.waiting.file.get("digest") == dict(data.origin)["digest"]:
        upload_restore.use_upload(data)
    if upload_restore.awaited_case():
        now.news.append("This is not the case that the link was made from, so its settings are not used.")
    closed = upload_restore.closed_by(data)
    now.upload = data
    cases.return_to(data.case)
    now.notices = [closed] if closed else []
    st.rerun()


def offer_practice() -> None:
    if st.button("Deal a practice case", type="primary"):
        with st.spinner("Dealing…"):
            data = practice_data(secrets.choice(NEW_PRACTICE_NUMBERS))
        take(data)


def offer_upload() -> None:
    now = state.visit()
    key = f"case-file-{now.id}-{now.kept.get('cases opened', 0)}-{now.kept.get('cleared', 0)}"  # a new key empties it
    if files := upload_restore.zip_uploader("Your case file", key=key, max_upload_size=case_file.MOST_BYTES // 10**6):
        name, content = upload_restore.as_zip(files)
        try:
            case = case_file.from_zip(content, name or "This")
        except ValueError as problem:
            st.error(as_typed(str(problem)))
            return
        take(case.dataset(name or f"{file_stem(case.student)}.zip"))


def show_start() -> None:
    st.subheader("Cases", anchor=False)
    st.markdown("A case is a model that looks good and has one planted flaw, or none. Find out which, and where.")
    practice, own = st.columns(2, border=True)
    with practice:
        st.markdown("**Practise.** After your verdict, you see the flaw and the panel that reveals it.")
        offer_practice()
    with own:
        st.markdown("**Open the file that you were given.** You end with one zip to hand in.")
        offer_upload()
    st.markdown("\n".join(f"- **{FLAWS[flaw]}.** {MEANINGS[flaw]}" for flaw in FLAWS))
    st.caption(
        f"Only your browser sees your case. It outlasts a reload, and {uploads.ABSENT_MINUTES} minutes away. After "
        "that, open the file again: your verdict and pins stay in this browser."
    )


def show_score(data: CaseData) -> None:
    run = data.experiment()
    with showing_progress():
        score = number(run.test_score) if data.is_regression else percent(run.test_score)
    held_out = f"{len(data.test):,} held-out {data.modality.sample_noun}s"
    st.caption(f"{run.spec.kind.title}: {run.metric} {score} on {held_out}. The story and its data are made up.")


def show_brief(data: CaseData) -> None:
    brief = data.case.brief
    st.markdown(as_typed(brief.story))
    suspect = f"\n\n**The suspect.** {as_typed(brief.suspicion)}" if brief.suspect else ""
    st.info(f"**The symptom.** {as_typed(brief.symptom)}{suspect}")
    show_score(data)
    with st.container(key="case-columns", gap="xsmall"):
        cases.show_columns(data.case)


def place_of(name: str) -> tuple[str, str]:
    """The first page that shows a panel, and its tab there."""
    page, tab = tabs_with(name)[0]
    return page, tab.name


def advice_on(flaw: str, data: CaseData) -> str:
    name, advice = ADVICE[flaw]
    panel = PANELS["group-errors" if name == "fairness-rates" and data.is_regression else name]
    page, _ = place_of(panel.name)
    return f"- **{FLAWS[flaw]}.** See “{panel.title}” ({PAGES[page]}). {advice}"


def show_advice(data: CaseData) -> None:
    case = data.case
    st.markdown(f"**1. Investigate.** Every page works on this case. {RULE}")
    with st.container(horizontal=True, vertical_alignment="center"):
        switch = None if state.visit().settings.source is data else cases.settings_of(case) | dict(data.origin)
        st.page_link(addresses.page_file("overview"), label="**Go to the Overview →**", query_params=switch)
        with st.popover("Where to look", type="tertiary"):
            st.markdown("\n".join(advice_on(flaw, data) for flaw in case.places if flaw in ADVICE))


def hand_in(case: Case, pins: Pins) -> bytes:
    """Streamlit calls this when the button is pressed, outside the page's run, so the notes are the newest."""
    draft = cases.draft(case, pins)
    if not case.could_have(draft.verdict):
        raise ValueError("The verdict is not complete.")
    return draft.to_zip()


def offer_hand_in(case: Case, pins: Pins) -> None:
    draft = cases.draft(case, pins)
    count = len(draft.pins)
    is_ready = case.could_have(draft.verdict) and not pins.is_loading
    name = f"{file_stem(case.student or case.title)} hand-in.zip"
    with st.container(key="pin-downloads"):
        st.download_button(
            "Download hand-in",
            lambda: hand_in(case, pins),
            name,
            "application/zip",
            on_click="ignore",
            type="primary",
            disabled=not is_ready,
        )
    if pins.is_loading:
        st.caption("Fetching your pins from this browser…")
    elif count:
        made = f"the {'pin' if count == 1 else f'{count} pins'} that you made on this case, with any notes"
        others = f" Pins of other data ({len(pins.held) - count}) stay out." if len(pins.held) > count else ""
        st.caption(f"It holds your verdict, your reasoning and {made}.{others}")
        if case.brief.suspect and not draft.nominated:
            st.warning("No pin is chosen as evidence, so none will be marked.")
        st.page_link(addresses.page_file("snapshots"), label="Write notes on your pins →")
    else:
        st.caption("It holds no evidence yet. Press Pin under each figure that supports your verdict.")


def check(case: Case, pins: Pins) -> None:
    state.act()
    draft = cases.draft(case, pins)
    if case.could_have(draft.verdict):
        state.visit().kept["checked verdict", case.id] = draft


def show_verdict(data: CaseData) -> None:
    pins = pin_store.pins()
    case = data.case
    st.markdown("**2. Give your verdict.** One point for the kind, and one for the place.")
    if case.brief.suspect:
        st.caption(
            f"A right verdict earns {EVIDENCE_POINTS} more with a pin of the case's model that shows the flaw or, if "
            "nothing is wrong, clears the suspect."
        )
    cases.verdict_form(case, pins)
    if pins.problem:
        st.warning(f"This browser's store is {pins.problem}, so a reload may lose your verdict and pins.")
    if data.answer is None:
        offer_hand_in(case, pins)
        return
    with st.container(key="pin-downloads"):  # a click in here waits until the server has the newest verdict
        is_ready = case.could_have(cases.draft(case, pins).verdict)
        st.button("Check my verdict", type="primary", disabled=not is_ready, on_click=check, args=[case, pins])


def show_exhibit(data: CaseData, exhibit: Exhibit, position: int) -> None:
    chosen = cases.settings_of(data.case) | exhibit.settings
    panel = PANELS[exhibit.panel]
    st.markdown(f"**{as_typed(panel.title)}** {as_typed(exhibit.label)}")
    with showing_progress():
        snapshot = Snapshot.take(panel, data.settings(exhibit.settings))
    chart(f"exhibit-{position}", snapshot.spec, snapshot.caption)
    st.text(snapshot.caption)
    page, tab = place_of(panel.name)
    link = chosen | dict(data.origin) | {"tab": tab}
    st.page_link(addresses.page_file(page), label=f"See it under {PAGES[page]} →", query_params=link)


def show_solution(data: CaseData, checked: HandIn, answer: Verdict) -> None:
    verdict = checked.verdict
    proof = proof_of(data.case, answer)
    earned = sum(points(verdict, checked.evidence, answer, proof))
    is_full = earned == most_points(proof)
    said = "" if verdict == answer else f" You said: {as_typed(str(verdict))}."
    if verdict == answer and not is_full:
        said = f" You chose no pin that {'clears the suspect' if answer.flaw == 'none' else 'shows it'}."
    tell = st.success if is_full else st.warning
    tell(f"**{earned} of {most_points(proof)} points. {as_typed(str(answer))}.**{said}")
    solved = solution(data.case, answer)
    st.markdown(as_typed(solved.reasoning))
    if solved.needs_width:
        places = [st.container(border=True) for _ in solved.exhibits]
    else:
        places = list(st.columns(len(solved.exhibits), border=True))
    for position, exhibit in enumerate(solved.exhibits):
        with places[position]:
            show_exhibit(data, exhibit, position)


def show_case(data: CaseData) -> None:
    now = state.visit()
    case = data.case
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(as_typed(f"{case.title}: {case.brief.title}"), anchor=False)
        with st.popover("Another case", key=f"another-case-{now.kept.get('cases opened', 0)}"):  # a new key closes it
            offer_practice()
            offer_upload()
    if data.answer and (checked := now.kept.get(("checked verdict", case.id))):
        show_solution(data, checked, data.answer)
        with st.expander("The brief"):
            show_brief(data)
        return
    reading, deciding = st.columns([3, 2], gap="medium")
    with deciding, st.container(border=True):
        show_advice(data)
        show_verdict(data)
    with reading:
        show_brief(data)


def show() -> None:
    with st.container():  # one element whatever it holds, so that the pin store after it keeps its identity
        if (open_case := cases.current()) and not upload_restore.awaited_case():
            show_case(open_case)
        else:
            show_start()
