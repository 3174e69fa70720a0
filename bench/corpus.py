"""The speed corpus: messages of two random lines of real text, and queries made the same way."""

import json
import random
from pathlib import Path

PAPER_SIZE = 107_900


class SpeedCorpus:
    def __init__(self, data, english=False):
        comments = (data / "banglish-comments.txt").read_text("utf-8").split("\n")
        with (data / "forum/corpus.jsonl").open(encoding="utf-8") as forum:
            posts = [json.loads(line)["text"] for line in forum]
        self.lines = [line for line in (posts if english else comments + posts) if line.strip()]
        self._fresh = random.Random()

    def texts(self, size, seed=0):
        draw = random.Random(seed)
        return (" ".join(draw.choices(self.lines, k=2)) for _ in range(size))

    def write(self, path: Path, size, seed=0, thread_size=None):
        with path.open("w", encoding="utf-8") as file:
            for number, text in enumerate(self.texts(size, seed)):
                record = {"id": f"{seed}-{number}", "text": text}
                if thread_size:
                    record["thread"] = f"{seed}-{number - number % thread_size}"
                file.write(json.dumps(record, ensure_ascii=False) + "\n")
        return path

    def queries(self, count, words):
        """Unseeded, so that no run meets queries that the code was tuned on."""
        draws = (" ".join(self._fresh.choices(self.lines, k=3)) for _ in range(count))
        return [" ".join(text.split()[:words]) for text in draws]
