"""Whose frame is computed next. Under load, the server declines all but those of sliders that were let go."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field

URGENCIES = ("final", "held", "ahead")  # as frames.js names them, the most urgent first
PATIENCE = {"final": None, "held": 0.3, "ahead": 2.0}  # seconds of waiting, after which a request is declined
AT_ONCE = {"final": 2, "held": 2, "ahead": 1}  # a request starts when less work than this is under way
IN_A_CROWD = {"final": 1, "held": 1, "ahead": 0}  # threads that vie for Python's lock get less done than one does
LONG_SECONDS = 0.2  # work that takes longer no longer counts, or one slow model would freeze every visitor's cards
CALM_SECONDS = 5  # after a held slider was declined, the room counts as crowded for so long
COLOURS = ("colour_max", "log_colour")  # only a map's own card sends these, and they change no result


@dataclass(eq=False)
class _Request:
    urgency: str
    subject: Hashable = field(default_factory=object)
    may_start: asyncio.Event = field(default_factory=asyncio.Event)


_under_way: dict[_Request, float] = {}  # since when
_waiting: dict[str, dict[_Request, None]] = {urgency: {} for urgency in URGENCIES}  # each in the order of arrival
_calm_from = 0.0
_timer: asyncio.TimerHandle | None = None


@contextmanager
def working() -> Iterator[None]:
    """For a card that Streamlit draws. It never waits, but others wait for it."""
    job = _Request("final")
    _under_way[job] = time.monotonic()
    try:
        yield
    finally:
        del _under_way[job]


def subject_of(settings: Mapping[str, str]) -> Hashable:
    """What a request has to compute. It is the same for a map and for the cards that are drawn from it."""
    return frozenset((name, text) for name, text in settings.items() if name not in COLOURS)


def is_crowded() -> bool:
    return time.monotonic() < _calm_from


def _has_room(request: _Request) -> bool:
    under_way = _under_way.copy()  # other threads change it
    starts = {other.subject: start for other, start in reversed(under_way.items())}  # a subject's earliest
    if request.urgency == "ahead" and len(under_way) >= AT_ONCE["final"]:
        return False  # here long work counts too, so that prefetches cannot pile up
    limits = IN_A_CROWD if is_crowded() else AT_ONCE
    return sum(time.monotonic() - start < LONG_SECONDS for start in starts.values()) < limits[request.urgency]


def _admit() -> None:
    global _timer
    if _timer:
        _timer.cancel()
    for waiting in _waiting.values():
        while waiting and _has_room(request := next(iter(waiting))):
            del waiting[request]
            _under_way[request] = time.monotonic()
            request.may_start.set()
        if waiting:
            _timer = asyncio.get_running_loop().call_later(0.02, _admit)  # Streamlit's work ends unannounced
            return


@asynccontextmanager
async def turn(urgency: str, subject: Hashable) -> AsyncIterator[bool]:
    """Wait for a request's turn. Gives False if it is declined. Requests with the same `subject` count as one."""
    global _calm_from
    request = _Request(urgency if urgency in URGENCIES else "final", subject)
    _waiting[request.urgency][request] = None
    try:
        _admit()
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE[request.urgency]):
                await request.may_start.wait()
        if urgency == "held" and not request.may_start.is_set():
            _calm_from = time.monotonic() + CALM_SECONDS
        yield request.may_start.is_set()
    finally:
        _waiting[request.urgency].pop(request, None)
        _under_way.pop(request, None)
        _admit()
