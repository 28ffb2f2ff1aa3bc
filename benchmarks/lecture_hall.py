"""Many visitors at once, through Streamlit's real websocket. Every loop is bounded in count and time."""

import asyncio
import random
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.harness import Server, server
from benchmarks.report import Row, duration, watching_memory

VISITORS, PAUSE, MOVES = 30, 3.0, 40
SLIDERS = ("epsilon", "nb_samples", "res")
FASHION = "dataset=fashion-mnist&model=mlp"
_COUNTING_FITS = (
    "import lincore.experiment as e, lincore.__main__ as m; train = e.train;"
    "e.train = lambda *given: print('FIT', flush=True) or train(*given); m.main()"
)


def _is_last(message: ForwardMsg) -> bool:
    """A run that narrows itself to some cards ends early first."""
    return message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Visitor:
    """Speaks to the server as a browser does, but draws nothing."""

    def __init__(self, socket: Any, query: str, seed: int) -> None:
        self.socket, self.rng, self.errors = socket, random.Random(seed), 0
        self.request, self.sliders = BackMsg(), dict[str, Any]()
        self.request.rerun_script.query_string = query

    @classmethod
    async def arrive(cls, running: Server, query: str, seed: int = 0) -> "Visitor":
        address = f"{running.url.replace('http', 'ws')}/_stcore/stream"
        socket = await connect(address, subprotocols=["streamlit"], max_size=None, proxy=None, open_timeout=60)  # type: ignore[list-item]
        visitor = cls(socket, query, seed)
        await visitor.rerun()
        return visitor

    async def rerun(self) -> float:
        start, state, known = time.perf_counter(), self.request.rerun_script, []
        await self.socket.send(self.request.SerializeToString())
        async with asyncio.timeout(300):
            while not _is_last(message := ForwardMsg.FromString(await self.socket.recv())):
                element = message.delta.new_element
                if message.HasField("page_info_changed"):
                    state.query_string = message.page_info_changed.query_string
                if message.metadata.cacheable or message.ref_hash:
                    known.append(message.ref_hash or message.hash)
                if element.HasField("slider"):
                    self.sliders[element.slider.id.rpartition("-")[2]] = element.slider, message.delta.fragment_id
                self.errors += element.HasField("exception") or element.alert.format == element.alert.ERROR
        state.cached_message_hashes[:] = known
        return time.perf_counter() - start

    async def move(self, names: tuple[str, ...]) -> float:
        slider, self.request.rerun_script.fragment_id = self.sliders[self.rng.choice(names)]
        states = self.request.rerun_script.widget_states.widgets
        state = next((state for state in states if state.id == slider.id), None) or states.add(id=slider.id)
        steps = self.rng.randint(0, round((slider.max - slider.min) / slider.step))
        state.double_array_value.data[:] = [round(slider.min + steps * slider.step, 9)]
        return await self.rerun()


async def _crowd(running: Server, queries: list[str]) -> list[Visitor]:
    return await asyncio.gather(*(Visitor.arrive(running, query, seed) for seed, query in enumerate(queries)))


async def _lecture(running: Server, count: int, sliders: tuple[str, ...]) -> tuple[list[float], int, float]:
    visitors = await _crowd(running, [FASHION if number % 3 == 0 else "" for number in range(count)])

    async def attend(visitor: Visitor) -> list[float]:
        times, first = [], time.perf_counter() + visitor.rng.uniform(0, PAUSE)
        for due in first + PAUSE * np.arange(MOVES):
            await asyncio.sleep(due - time.perf_counter())
            await visitor.move(sliders)
            times.append(time.perf_counter() - due)  # from when it was due, so that a backlog counts
        return times

    process = psutil.Process(running.pid)
    before = sum(process.cpu_times()[:2])
    times = np.concatenate(await asyncio.gather(*map(attend, visitors))).tolist()
    return times, sum(visitor.errors for visitor in visitors), (sum(process.cpu_times()[:2]) - before) / len(times)


async def _thousand_changes(running: Server) -> list[float]:
    visitor, process, sizes = await Visitor.arrive(running, ""), psutil.Process(running.pid), []
    for _ in range(1000):
        await visitor.move(SLIDERS)
        sizes.append(process.memory_info().rss / 2**20)
    return np.reshape(sizes, (5, -1)).mean(axis=1).tolist()  # one reading swings with the map that was just drawn


async def _beside_a_heavy_visitor(running: Server) -> list[float]:
    light = await Visitor.arrive(running, "")
    heavy = asyncio.create_task(Visitor.arrive(running, "model=random-forest&res=200&epsilon=0.3&nb_samples=exact"))
    times = [await light.move(SLIDERS[:2]) for _ in range(200) if not heavy.done()]
    await heavy
    return times


def lecture_hall() -> Iterator[Row]:
    for sliders in (SLIDERS, SLIDERS[:2]):
        with server() as running, watching_memory(running.pid) as memory:
            times, errors, work = asyncio.run(_lecture(running, VISITORS, sliders))
        slow = float(np.percentile(times, 95))
        yield Row(
            f"{VISITORS} visitors for 2 minutes, moving {', '.join(sliders)}",
            "95% ≤ 1 s, no error, ≤ 1.5 GB",
            f"95% within {duration(slow)}, {errors} errors, {max(memory):.0f} MB; {duration(work)} of CPU an update",
            slow <= 1 and not errors and max(memory) <= 1536,
        )


def steadiness() -> Iterator[Row]:
    with server([sys.executable, "-c", _COUNTING_FITS], "--port") as running:
        asyncio.run(_crowd(running, ["model=random-forest&seed=7"] * VISITORS))
        fits = running.log.read_text().count("FIT")
        yield Row("30 visitors open one link at once", "1 fit", str(fits), fits == 1)
        times = asyncio.run(_beside_a_heavy_visitor(running))
        yield Row(
            "Updates beside the heaviest exact map",
            "not stopped",
            f"{len(times)}, the slowest in {duration(max(times))}",
            max(times) < 2,
        )
    with server() as running:
        sizes = asyncio.run(_thousand_changes(running))
    measured = ", ".join(f"{size:.0f}" for size in sizes) + " MB, on average over each 200"
    yield Row("1,000 changes of settings", "memory levels off", measured, sizes[-1] < 1.05 * sizes[-2])
