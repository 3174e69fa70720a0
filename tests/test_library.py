import json
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from retrievegpt.data import demo
from retrievegpt.data.errors import InputError, LibraryError, NotFoundError
from retrievegpt.data.records import Message
from retrievegpt.engine import Library
from retrievegpt.engine.sessions import save_search

COMMAND = [sys.executable, "-m", "retrievegpt.tui"]
QUERY = "howrah tren"
BIG = 30_000


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def big_file(tmp_path):
    path = tmp_path / "big.jsonl"
    lines = (json.dumps({"id": f"m{n}", "text": f"word{n % 97} tren {n}"}) for n in range(BIG))
    path.write_text("\n".join(lines))
    return path


def test_only_the_owner_can_read_the_library(library, home):
    library.collection("demo").search(QUERY)
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_a_library_from_a_newer_version_is_refused_untouched(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "library.db")) as connection:
        connection.execute("pragma user_version = 99")
    before = {path: path.read_bytes() for path in files_in(home)}
    with pytest.raises(LibraryError, match="Upgrade RetrieveGPT"):
        Library(home)
    assert {path: path.read_bytes() for path in files_in(home)} == before


def test_deleting_a_collection_removes_its_text_from_the_disk(library, home):
    library.import_messages("kept", [Message("1", "harmless")])
    collection = library.import_messages("gone", [Message("1", "xyzzysecret " * 2000)])
    save_search(library.store, collection.id, collection.search("xyzzysecret"))
    library.delete("gone")
    assert [path for path in files_in(home) if b"xyzzysecret" in path.read_bytes()] == []
    assert library.collection().rank("harmless").ids == ["1"]
    with pytest.raises(NotFoundError):
        collection.rank("xyzzysecret")


def test_renaming_keeps_everything_and_refuses_a_taken_name(demo_library):
    before = demo_library.collection("demo").rank(QUERY, "hdct")
    demo_library.rename("demo", "../our group")
    assert demo_library.collection("../our group").rank(QUERY, "hdct") == before
    demo_library.import_messages("other", [])
    with pytest.raises(InputError, match="already"):
        demo_library.rename("other", "../our group")


@pytest.mark.parametrize("pattern", ["lexical-*/postings.impacts.npy", "hdct-*/manifest.json"])
@pytest.mark.parametrize("harm", ["remove", "cut", "overwrite"])
def test_a_damaged_index_is_rebuilt(demo_library, home, pattern, harm):
    before = demo_library.collection("demo").rank(QUERY, "chain")
    (path,) = home.glob(f"index/*/{pattern}")
    content = path.read_bytes()
    half = len(content) // 2
    path.unlink()
    if harm != "remove":
        path.write_bytes(content[:half] + b"\x7f" * (len(content) - half) * (harm == "overwrite"))
    assert Library(home).collection("demo").rank(QUERY, "chain") == before


def test_the_index_follows_a_database_restored_from_an_older_backup(demo_library, home):
    before = demo_library.collection("demo").rank(QUERY, "hdct")
    with closing(sqlite3.connect(":memory:")) as backup:
        demo_library.store.db.conn.backup(backup)
        demo_library.import_messages("demo", [Message("later", QUERY)]).weigh()
        backup.backup(demo_library.store.db.conn)
    assert Library(home).collection("demo").rank(QUERY, "hdct") == before


@pytest.mark.parametrize(
    ("time", "stored"),
    [
        ("yesterday", None),
        ("2025-13-45 00:00:00", None),
        ("2025-03-25T10:00", "2025-03-25 10:00:00"),
    ],
)
def test_a_programs_times_are_read_as_a_files_are(library, time, stored):
    result = library.import_messages("c", [Message("1", "tren", time=time)]).search("tren")
    assert result.message(0).time == stored


@pytest.mark.parametrize("message", [Message(1, "a"), Message("1", None), ("1", "a")])
def test_a_programs_malformed_message_is_refused(library, message):
    with pytest.raises(InputError, match="not a Message"):
        library.import_messages("c", [message])
    assert library.collections() == []


def test_an_open_collection_sees_another_processs_import(library, big_file):
    collection = library.import_messages("c", [Message("first", "tren")])
    with subprocess.Popen([*COMMAND, "import", big_file, "-c", "c", "--no-hdct"]) as importing:
        seen = set()
        while importing.poll() is None:
            seen.add(len(collection.rank("tren", k=2 * BIG).ids))
            save_search(library.store, collection.id, collection.search("first"))
            time.sleep(0.05)
    assert importing.returncode == 0 and seen <= {1, BIG + 1}
    assert len(collection.rank("tren", k=2 * BIG).ids) == BIG + 1


@pytest.mark.parametrize("job", ["import", "train", "run"])
def test_killing_a_job_loses_nothing_and_serves_nothing_half_made(
    demo_library, home, big_file, job, cli
):
    arguments = {
        "import": [big_file, "-c", "big", "--no-hdct"],
        "train": ["-c", "demo", "--labels", "prf", "--topics", demo.TOPICS],
        "run": [demo.TOPICS, "-c", "demo"],
    }[job]
    before, moments = demo_library.collection("demo").rank(QUERY, "hdct"), random.Random(job)
    seen = []
    for _ in range(4):
        with subprocess.Popen([*COMMAND, job, *arguments], stdout=subprocess.DEVNULL) as process:
            time.sleep(moments.uniform(0.2, 1.2))
            process.kill()
        library = Library(home, auto_weigh=False)
        assert library.store.db.execute("pragma integrity_check").fetchone() == ("ok",)
        assert {c.size for c in library.collections() if c.name == "big"} <= {BIG}
        seen.append(library.collection("demo").rank(QUERY, "hdct"))
    assert cli(job, *arguments).status == 0
    after = Library(home).collection("demo").rank(QUERY, "hdct")
    assert all(ranking in (before, after) for ranking in seen)


@pytest.mark.parametrize("job", ["import", "weigh"])
def test_a_full_disk_is_one_clear_line_and_loses_nothing(demo_library, home, big_file, job, cli):
    before = demo_library.collection("demo").rank(QUERY, "hdct")
    shutil.rmtree(home / "index")
    arguments = [big_file, "-c", "demo", "--no-hdct"] if job == "import" else []
    failed = subprocess.run(
        [*COMMAND, job, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1
    assert failed.stderr.startswith("retrievegpt: Cannot write") and failed.stderr.count("\n") == 1
    assert Library(home).collection("demo").rank(QUERY, "hdct") == before
