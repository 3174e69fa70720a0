"""Time the app: keystroke to repainted panes, and launch to a usable search box.

python -m bench.app LIBRARY COLLECTION [--queries FILE] [--size 160x48]

The collection should be weighted already. Nothing is stored. Launches need a POSIX terminal.
"""

import argparse
import asyncio
import os
import pty
import random
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from textual import events
from textual.drivers.headless_driver import HeadlessDriver

from retrievegpt.data.store.collections import messages_at
from retrievegpt.engine import Library
from retrievegpt.tui.app import RetrieveGPT
from retrievegpt.tui.widgets.candidates import CandidateList

EMPTY_APP = """
from textual.app import App
class Empty(App):
    def render(self): return ""
    def on_ready(self): self.copy_to_clipboard("")
Empty().run()
"""
EMPTY_APP_READY = b"\x1b]52;"
PAUSE_SECONDS = 0.06
"""Between the answers and the next keystroke."""


class RenderingDriver(HeadlessDriver):
    """Textual renders each frame to escape codes, as for a terminal, and they are dropped."""

    is_headless = False


class TimedApp(RetrieveGPT):
    CSS_PATH = Path(sys.modules[RetrieveGPT.__module__].__file__).with_name("app.tcss")

    def __init__(self, collection):
        super().__init__(collection)
        self.driver_class = RenderingDriver
        self.painted, self.displayed = set(), {}

    def post_display_hook(self):
        for pane_and_query in self.painted:
            self.displayed.setdefault(pane_and_query, time.perf_counter())
        self.painted.clear()


def note_paints():
    render_line = CandidateList.render_line

    def noted(pane, y):
        if pane.shown:
            pane.app.painted.add((pane.pane, pane.shown.result.query))
        return render_line(pane, y)

    CandidateList.render_line = noted


async def keystrokes(name, queries, size):
    """Milliseconds from each key to the frames that hold its candidates and its answers."""
    note_paints()
    app, candidates, answers = TimedApp(name), [], []
    async with app.run_test(headless=False, size=size):
        while not getattr(app.screen, "flow", None) or len(app.workers):
            await asyncio.sleep(0.2)
        for query in queries:
            app.screen.box.clear()
            app.displayed.clear()
            for length, letter in enumerate(query, 1):
                await asyncio.sleep(PAUSE_SECONDS)
                typed, started = query[:length], time.perf_counter()
                app.post_message(events.Key(letter, letter))
                while ("answers", typed) not in app.displayed:
                    await asyncio.sleep(0.01)
                candidates.append(1000 * (app.displayed["bm25", typed] - started))
                answers.append(1000 * (app.displayed["answers", typed] - started))
    return candidates, answers


def launch(arguments, size, *steps):
    """Milliseconds until each step's sign is on a real terminal. Its keys are then typed."""
    terminal, child_side = pty.openpty()
    termios.tcsetwinsize(terminal, size[::-1])
    started, seen, times = time.perf_counter(), b"", []
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), child_side)
    with subprocess.Popen([sys.executable, *arguments], **streams) as process:
        for sign, keys in steps:
            while sign not in seen:
                if not select.select([terminal], [], [], 60)[0]:
                    process.kill()
                    raise SystemExit(f"The screen never showed {sign!r}.")
                seen += os.read(terminal, 1 << 16)
            times.append(1000 * (time.perf_counter() - started))
            os.write(terminal, keys)
        process.kill()
    os.close(terminal)
    os.close(child_side)
    return times


def unseen_queries(collection, count):
    """The first eight words of messages drawn at random, with no seed."""
    positions = random.sample(range(collection.info.size), min(20 * count, collection.info.size))
    messages = messages_at(collection.store, collection.id, positions)
    starts = [messages[position].full_text.split()[:8] for position in positions]
    return [" ".join(words) for words in starts if len(words) == 8][:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library")
    parser.add_argument("collection")
    parser.add_argument("--queries", type=Path, help="one a line; by default, from the messages")
    parser.add_argument("--count", type=int, default=10, help="queries typed, and launches")
    parser.add_argument("--size", default="160x48")
    options = parser.parse_args()
    os.environ["RETRIEVEGPT_HOME"] = options.library
    size, name = tuple(map(int, options.size.split("x"))), options.collection
    collection = Library(auto_weigh=False).collection(name)
    queries = unseen_queries(collection, options.count)
    if options.queries:
        queries = options.queries.read_text().splitlines()[: options.count]
    queries = ["".join(filter(str.isprintable, query)).strip() for query in queries]

    print(f"{name}: {collection.info.size:,} messages, {options.size}, {len(queries)} queries")
    print(f"{'ms':<34}{'median':>8}{'95th':>8}")
    typing = asyncio.run(keystrokes(name, queries, size))
    for what, times in zip(("candidates", "answers"), typing, strict=True):
        high = statistics.quantiles(times, n=20)[-1]
        print(f"{f'{len(times)} keys to {what}':<34}{statistics.median(times):8.0f}{high:8.0f}")

    app = ["-m", "retrievegpt.tui", "-c", name]
    steps = (b"sk a question", b"zq "), (b"zq", queries[0].encode()), (b"Judge:", b"")
    with tempfile.TemporaryDirectory() as bytecode:
        # Compiled once, by a launch that is not counted, as an installed program is.
        os.environ |= {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        launches = [
            launch(["-c", EMPTY_APP], size, (EMPTY_APP_READY, b"")) + launch(app, size, *steps)
            for _ in range(options.count + 1)
        ][1:]
    medians = [statistics.median(times) for times in zip(*launches, strict=True)]
    stages = ("an empty Textual app", "the search box", "the first keys shown", "first answers")
    for what, median in zip(stages, medians, strict=True):
        print(f"{f'launch to {what}':<34}{median:8.0f}{median / medians[0]:7.1f}x")


if __name__ == "__main__":
    main()
