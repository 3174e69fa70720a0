"""The `doctor` command."""

import asyncio
from collections.abc import Callable
from functools import partial

import click

from retrievegpt.data.errors import LibraryError, RetrieveGPTError
from retrievegpt.engine import Library
from retrievegpt.engine.gpt import GptJudge, load_settings
from retrievegpt.engine.hdct.encoder import MODEL, load_encoder
from retrievegpt.tui.cli.console import progress_bars, say


@click.command()
@click.option("--endpoint", is_flag=True, help="Also have GPT score one invented message.")
def doctor(endpoint: bool) -> None:
    """Check the library, its indexes, the encoder and GPT's settings."""
    library = Library(auto_weigh=False)
    checks: dict[str, Callable[[], str]] = {"Library": partial(_database, library)}
    for info in library.collections():
        checks[f"Collection {info.name}"] = partial(_collection, library, info.name)
    checks |= {"Encoder": _encoder, "GPT": partial(_gpt, library, endpoint)}
    failed = []
    for name, check in checks.items():
        try:
            say(f"ok      {name}: {check()}")
        except RetrieveGPTError as error:
            say(f"FAILED  {name}: {error}")
            failed.append(name)
    if failed:
        raise RetrieveGPTError(f"These checks failed: {', '.join(failed)}.")


def _database(library: Library) -> str:
    store = library.store
    verdict = store.db.execute("pragma quick_check(1)").fetchone()[0]
    if verdict != "ok":
        raise LibraryError(f"{store.path} is damaged ({verdict}). Restore it from a backup.")
    return str(store.folder)


def _collection(library: Library, name: str) -> str:
    collection = library.collection(name)
    settings = collection.settings()
    hdct = f"HDCT {settings['hdct']}" if settings["hdct"] else settings["hdct_missing"]
    return f"{settings['messages']:,} messages indexed. {hdct}"


def _encoder() -> str:
    with progress_bars() as progress:
        load_encoder(progress).read("test")
    return MODEL


def _gpt(library: Library, endpoint: bool) -> str:
    settings = load_settings(library.store.folder)
    if endpoint:
        return asyncio.run(GptJudge(library.store, 0, settings).check())
    key = "a key is set" if settings.api_key else "no key is set"
    return f"{settings.model} at {settings.host}, {key}. Not contacted; --endpoint tries it."
