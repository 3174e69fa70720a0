"""What the thread prompt saves over the paper's, and what concurrency saves over a serial loop.

    python -m bench.gpt DATA

Requests go only to a server on loopback, so this says nothing of any model's quality.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from retrievegpt.data.readers import read_messages
from retrievegpt.data.readers.trec import read_run, read_topics
from retrievegpt.data.store.collections import append_messages, create_collection
from retrievegpt.data.store.database import Store
from retrievegpt.engine.gpt import Conversation, GptJudge, GptSettings
from retrievegpt.engine.gpt.packing import Packer
from retrievegpt.engine.gpt.prompts import CHAT_FRAMING_TOKENS
from retrievegpt.engine.gpt.redaction import Redactor
from tests.gpt_server import GptServer

TOKENIZER = "openai-community/gpt2"
REPLY_SECONDS = 0.5


def candidate_threads(forum, messages):
    """For each dev topic, its query and its candidates by thread, best first."""
    positions = {message.id: position for position, message in enumerate(messages)}
    run = read_run(forum / "dev/new-question.candidates.run")
    for topic, query in read_topics(forum / "dev/new-question.topics.tsv").items():
        threads = defaultdict(dict)
        for position in map(positions.get, run[topic]):
            threads[messages[position].thread][position] = messages[position]
        yield (
            query,
            [
                Conversation(messages[positions[thread]], dict(sorted(comments.items())))
                for thread, comments in threads.items()
            ],
        )


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def count(topics, redactor, tokenizer, prompt, depth):
    """Requests and tokens, with the schema, the chat framing and a one-decimal reply counted."""
    total = Counter()
    for query, threads in topics:
        packer = Packer(GptSettings(prompt=prompt), redactor, query)
        for request in packer.requests(threads[:depth], []):
            schema, reply = "", "0.5"
            if request.structured:
                schema = compact(request.schema)
                reply = compact(dict.fromkeys(request.schema["required"], 0.5))
            sizes = [
                len(tokenizer.encode(t).ids) for t in (request.rules, request.text, reply, schema)
            ]
            total.update(
                requests=1,
                messages=len(request.positions),
                tokens=CHAT_FRAMING_TOKENS + sum(sizes),
                no_schema=CHAT_FRAMING_TOKENS + sum(sizes[:-1]),
                estimated=request.input_tokens + request.output_tokens,
            )
    return total


async def seconds_to_judge(judge, query, threads):
    started = time.perf_counter()
    verdicts = [verdict async for batch in judge.judge(query, threads) for verdict in batch]
    assert sum(verdict.score is not None for verdict in verdicts) == 100
    return time.perf_counter() - started


def time_judges(messages, query, threads):
    """The first judge timed also pays for importing the SDK."""
    judges = {
        "thread, defaults": {},
        "paper, defaults": {"prompt": "paper"},
        "paper, serial": {"prompt": "paper", "concurrency": 1, "temperature": 0.5},
    }
    with tempfile.TemporaryDirectory() as folder, GptServer(REPLY_SECONDS) as server:
        store = Store(Path(folder))
        collection = create_collection(store, "forum")
        append_messages(store, collection.id, messages)
        for name, options in judges.items():
            judge = GptJudge(store, collection.id, GptSettings(base_url=server.url, **options))
            yield name, asyncio.run(seconds_to_judge(judge, query, threads))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds forum/")
    forum = parser.parse_args().data / "forum"
    messages = list(read_messages([forum / "corpus.jsonl"]))
    topics = list(candidate_threads(forum, messages))
    redactor = Redactor({message.author for message in messages if message.author})
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json"))
    for depth in (10, 3, 1):
        paper, thread = (count(topics, redactor, tokenizer, p, depth) for p in ("paper", "thread"))
        print(f"{len(topics)} topics, {depth} threads each")
        for name in paper:
            ratio = paper[name] / thread[name]
            print(f"  {name:<10} paper {paper[name]:>8,}  thread {thread[name]:>8,}  {ratio:.2f}x")
    seconds = dict(time_judges(messages, *topics[0]))
    print(f"100 messages, {REPLY_SECONDS} s a reply")
    for name, taken in seconds.items():
        print(f"  {name:<17}{taken:6.2f} s  {seconds['paper, serial'] / taken:.1f}x")


if __name__ == "__main__":
    main()
