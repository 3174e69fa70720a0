"""The `search` and `sessions` commands."""

import asyncio
import shutil
import sys
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from retrievegpt.data import demo
from retrievegpt.data.errors import InputError
from retrievegpt.data.store import sessions as stored
from retrievegpt.engine import Collection, Library
from retrievegpt.engine.result import SearchResult
from retrievegpt.engine.sessions import load_search, resave_search, save_search
from retrievegpt.tui.cli import console
from retrievegpt.tui.cli.console import note, print_json, print_table, say
from retrievegpt.tui.cli.gpt_options import gpt_options
from retrievegpt.tui.plain import number, one_line
from retrievegpt.tui.wording import NOTHING_LIKELY

if TYPE_CHECKING:
    from retrievegpt.engine.gpt import GptJudge

_THREADS_PRINTED = 3
_ROWS_PRINTED = 12


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@console.collection_option
@click.option(
    "--session", type=console.ID, metavar="ID", help="Add the search to this stored session."
)
@console.spelling_option
@console.json_option
@gpt_options
def search(
    words: tuple[str, ...],
    name: str | None,
    session: int | None,
    spelling: bool,
    as_json: bool,
    **gpt: Any,
) -> None:
    """Find answers to a question, and store the search."""
    query = " ".join(words).encode(errors="replace").decode()
    library = Library(auto_weigh=False)
    if session is not None:
        owner = stored.get_session(library.store, session).collection
        if name not in (None, owner):
            raise InputError(f"Session {session} is in the collection {owner!r}, not {name!r}.")
        name = owner
    collection = library.collection(name)
    if collection.needs_weighing:
        with console.progress_bars() as progress:
            collection.catch_up(progress)
    result = collection.search(query, spelling)
    asks_gpt, depth = gpt.pop("judge") == "gpt", gpt.pop("gpt_depth")
    dry_run, yes = gpt.pop("dry_run"), gpt.pop("yes")
    judge = _judge(collection, gpt) if asks_gpt or dry_run else None
    if judge and dry_run:
        say(judge.estimate(query, result.conversations(depth)).describe())
        return
    if judge:
        _name_the_host(collection, judge, yes)
    search_id = save_search(library.store, collection.id, result, session).id
    if judge:
        result = asyncio.run(_judged(collection, search_id, result, judge, depth))
    if collection.info.note == demo.NOTE:
        note(f"Searched the demo. {demo.NOTE}")
    if missing := result.settings.get("hdct_missing") or result.settings.get("encoder_missing"):
        note(f"Ranked without the encoder. {missing}")
    print_json(result.to_json()) if as_json else _print_result(result)


def _judge(collection: Collection, flags: dict[str, Any]) -> "GptJudge":
    from retrievegpt.engine.gpt import GptJudge, load_settings

    store = collection.store
    return GptJudge(store, collection.id, load_settings(store.folder, **flags))


def _name_the_host(collection: Collection, judge: "GptJudge", yes: bool) -> None:
    from retrievegpt.engine.gpt import consent_notice, give_consent, has_consent

    if has_consent(collection.store, judge.settings):
        return
    note(consent_notice(judge.settings))
    # In a script, --judge gpt is the user's word, and there is nobody to ask again.
    if sys.stdin.isatty():
        console.confirm("Send them?", yes)
        give_consent(collection.store, judge.settings)


async def _judged(
    collection: Collection, search_id: int, result: SearchResult, judge: "GptJudge", depth: int
) -> SearchResult:
    try:
        async for verdicts in judge.judge(result.query, result.conversations(depth)):
            result = result.with_verdicts(verdicts, judge.settings.public())
    finally:
        resave_search(collection.store, search_id, result)
    note(f"GPT ({judge.settings.model}): {judge.usage.describe()}.")
    for reason in dict.fromkeys(result.scores.failures.values()):
        note(f"No score: {reason}. The same command asks again for those messages.")
    return result


def _print_result(result: SearchResult) -> None:
    scores = result.scores
    if not result.threads:
        say("No message matches.")
        return
    if not result.has_likely_answer:
        say(f"{NOTHING_LIKELY} The nearest threads:\n")
    room = max(shutil.get_terminal_size((120, 24)).columns - 54, 40)
    for rows in result.threads[:_THREADS_PRINTED]:
        opening = result.messages[int(scores.threads[rows[0]])]
        say(f"Thread {result.thread_id(rows[0])}: {one_line(opening.title or opening.text, room)}")
        best = np.sort(rows[np.argsort(-scores.chain[rows], kind="stable")[:_ROWS_PRINTED]])
        print_table(
            ("#", "BM25", "HDCT", "Local", "GPT", "Paper", "Chain", "Message"),
            (_cells(result, row, room) for row in best),
        )
        say()
    judge = "GPT's scores" if scores.judge == "gpt" else "the local judge; --judge gpt asks GPT"
    say(f"Paper and Chain use {judge}.")


def _cells(result: SearchResult, row: int, room: int) -> tuple[object, ...]:
    scores = result.scores
    bonus = f" +{scores.rule.bonus:g}" if scores.boosted[row] else ""
    return (
        scores.depths[row] + 1,
        number(scores.bm25[row], 1),
        number(scores.hdct[row], 1),
        number(scores.local[row]),
        "failed" if scores.positions[row] in scores.failures else number(scores.gpt[row]),
        number(scores.paper[row]) + bonus + " ✓" * int(scores.paper[row] > scores.rule.cutoff),
        number(scores.chain[row]) + " ✓" * int(scores.on_path[row]),
        # The likeliest answers are what the user came for, so they are printed whole.
        one_line(
            result.message(row).full_text, 2000 if row in result.panes["answers"][:3] else room
        ),
    )


@click.command()
@click.argument("session", metavar="[ID]", type=console.ID, required=False)
@console.json_option
def sessions(session: int | None, as_json: bool) -> None:
    """List the stored sessions, or show one as it was seen."""
    store = Library().store
    if session is not None:
        stored.get_session(store, session)
        results = [load_search(store, each.id) for each in stored.list_searches(store, session)]
        if as_json:
            print_json([result.to_json() for result in results])
            return
        for result in results:
            say(f"> {one_line(result.query)}\n")
            _print_result(result)
            say()
        return
    found = stored.list_sessions(store)
    if as_json:
        print_json([info._asdict() for info in found])
    elif not found:
        say("No sessions yet. Each submitted search is stored in one.")
    else:
        print_table(
            ("ID", "Started", "Collection", "Searches", "Name or first query"),
            (
                (s.id, s.created, s.collection, s.searches, one_line(s.name or s.first_query, 60))
                for s in found
            ),
        )
