"""The routes of live cards: their script, a card's frame, and what a slider's release changes.

The server mounts these before pandas and scikit-learn are loaded, so `answers` is imported only when it is needed.
"""

import asyncio
import hashlib
import json
import threading
from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from lincore.cards import assets
from lincore.hosts.server import addresses, load, unofficial
from lincore.runtime.files import read_beside

# The answer may come from a visitor's upload. Its numbers hardly compress, and trying costs as much as making them.
HEADERS = {"Cache-Control": "private, no-store", "Content-Encoding": "identity", "X-Content-Type-Options": "nosniff"}


@cache
def _script() -> str:
    selectors = f"const STREAMLIT = {json.dumps(unofficial.SELECTORS)};"
    host = read_beside(__file__, "recovery.js", "release.js", "chart.js", "clipboard.js")
    return "\n".join([addresses.LOAD_PLOTLY, assets.script(), selectors, host])


@cache
def script_route() -> str:
    """Named by its content, so that a browser may keep it for good."""
    return f"live/cards-{hashlib.sha256(_script().encode()).hexdigest()[:12]}.js"


async def _send_script(request: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_script(), media_type="text/javascript", headers=headers)


async def _watch(request: Request, unwanted: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    unwanted.set()


def _answer(request: Request, unwanted: threading.Event) -> Response:
    from lincore.hosts.server import answers

    status, text = answers.answer(request.path_params["panel"], request, unwanted)
    return Response(text, status, HEADERS, "application/json" if status == 200 else "text/plain")


async def _send_frame(request: Request) -> Response:
    unwanted = threading.Event()
    watching = asyncio.create_task(_watch(request, unwanted))
    try:
        urgency = request.headers.get("X-Urgency", "final")
        async with load.turn(urgency, load.subject_of(request.query_params)) as may_start:
            if not may_start or unwanted.is_set():
                return Response(status_code=204, headers=HEADERS)
            return await run_in_threadpool(_answer, request, unwanted)
    finally:
        watching.cancel()


def _send_release(request: Request) -> Response:
    from lincore.hosts.server import answers

    return JSONResponse(answers.after_release(request) | {"isCrowded": load.is_crowded()}, headers=HEADERS)


def routes() -> list[Route]:
    return [
        Route(addresses.mounted(script_route()), _send_script),
        Route(addresses.mounted("live/cards/{panel}"), _send_frame),
        Route(addresses.mounted("live/release"), _send_release),
    ]
