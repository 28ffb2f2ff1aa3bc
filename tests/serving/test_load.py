import asyncio

from lincore.cards.frame_service import request_for
from lincore.catalogue.panels import PANELS
from lincore.catalogue.resolve import resolve_strictly
from lincore.hosts.server import load


def order_of(urgencies):
    """Which of these requests start, in order, if they arrive while the server is busy for 50 ms."""
    started = []

    async def ask(urgency):
        async with load.turn(urgency, object()) as may_start:
            if may_start:
                started.append(urgency)
                await asyncio.sleep(0.001)

    async def room():
        with load.working(), load.working():
            asked = asyncio.gather(*map(ask, urgencies))
            await asyncio.sleep(0.05)
            started.append("free")
        await asked

    asyncio.run(room())
    return started


def test_final_frames_go_first_and_prefetches_last(monkeypatch):
    monkeypatch.setattr(load, "LONG_SECONDS", 60)
    monkeypatch.setattr(load, "PATIENCE", dict.fromkeys(load.URGENCIES))
    assert order_of(["ahead", "held", "final", "final"]) == ["free", "final", "final", "held", "ahead"]


def test_a_busy_server_declines_all_but_final_frames(monkeypatch):
    monkeypatch.setattr(load, "LONG_SECONDS", 60)
    monkeypatch.setattr(load, "PATIENCE", load.PATIENCE | {"held": 0, "ahead": 0})
    monkeypatch.setattr(load, "_calm_from", 0.0)
    assert order_of(["ahead", "held", "final"]) == ["free", "final"]
    monkeypatch.setitem(load.PATIENCE, "ahead", 0.2)
    assert order_of(["ahead"]) == ["free"]  # it has room again, but the crowd may still be there


def test_one_slow_model_does_not_freeze_the_room(monkeypatch):
    monkeypatch.setattr(load, "LONG_SECONDS", 0)
    assert order_of(["held"]) == ["held", "free"]


def started_together(requests):
    """Which of these (urgency, subject) start while none has ended."""
    started = []

    async def ask(urgency, subject):
        async with load.turn(urgency, subject):
            started.append(subject)
            await asyncio.Event().wait()

    async def room():
        tasks = [asyncio.create_task(ask(*request)) for request in requests]
        await asyncio.sleep(0.01)
        found = list(started)
        for task in tasks:
            task.cancel()
        return found

    return asyncio.run(room())


def test_cards_with_the_same_settings_count_as_one(monkeypatch):
    monkeypatch.setattr(load, "LONG_SECONDS", 60)
    monkeypatch.setattr(load, "_calm_from", 0.0)
    assert started_together([("final", subject) for subject in "aaabc"]) == list("aaab")


def test_a_map_and_its_gap_card_have_one_subject_and_another_epsilon_has_another():
    def subject(name, **texts):
        return load.subject_of(request_for(PANELS[name], resolve_strictly(texts), {}))

    assert subject("linearity-map") == subject("linearity-gap")
    assert subject("linearity-map") != subject("linearity-map", epsilon=0.1)


def test_in_a_crowd_frames_are_computed_one_at_a_time(monkeypatch):
    monkeypatch.setattr(load, "LONG_SECONDS", 60)
    monkeypatch.setattr(load, "PATIENCE", dict.fromkeys(load.URGENCIES))
    requests = [("held", "a"), ("held", "b"), ("final", "c")]
    monkeypatch.setattr(load, "_calm_from", 0.0)
    assert started_together(requests) == ["a", "b"]
    monkeypatch.setattr(load, "_calm_from", float("inf"))
    assert started_together(requests) == ["a"]
    assert started_together([("final", "a"), ("final", "a")]) == ["a"]
