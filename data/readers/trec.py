"""Topics, qrels and runs."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from retrievegpt.data.readers.files import single_source
from retrievegpt.data.readers.jsonlines import json_records
from retrievegpt.data.readers.sgml import TAG, elements, opens, unescaped
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.records import Qrels, RunScores, Topics


def read_topics(path: Path) -> Topics:
    topics: Topics = {}
    with single_source(path) as source:
        for topic, query in _topics(source):
            topics[topic] = " ".join(query.split())
    return topics


def _topics(source: Source) -> Iterator[tuple[str, str]]:
    if source.opening.startswith("{"):
        for record in json_records(source):
            yield str(record["_id"]), record["text"]
    elif opens("top", source.opening):
        for top in elements(source, "top"):
            parts = TAG.split(top)
            fields = {
                n.lower(): t for c, n, t in zip(parts[1::3], parts[2::3], parts[3::3]) if not c
            }
            yield re.sub("Number:", "", fields["num"]).strip(), unescaped(fields["title"])
    else:
        for line in filter(str.strip, source.lines()):
            topic, _, query = line.partition("\t")
            yield topic, query


def read_qrels(path: Path) -> Qrels:
    qrels: Qrels = {}
    with single_source(path) as source:
        for row in filter(None, map(str.split, source.lines())):
            if row[0] != "query-id":
                qrels.setdefault(row[0], {})[row[-2]] = int(row[-1])
    return qrels


def read_run(path: Path) -> RunScores:
    run: RunScores = {}
    with single_source(path) as source:
        for row in filter(None, map(str.split, source.lines())):
            scores = run.setdefault(row[0], {})
            if row[2] in scores or math.isnan(float(row[4])):
                raise Unreadable(f"topic {row[0]} lists document {row[2]} twice")
            scores[row[2]] = float(row[4])
    return {
        topic: dict(sorted(scores.items(), key=lambda hit: hit[::-1], reverse=True))
        for topic, scores in run.items()
    }
