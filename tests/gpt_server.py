"""An OpenAI-compatible server on loopback. It stands in for a model, and is never a measure of one.

with GptServer(delay=0.1) as server:
    server.script(FAULTS["rate_limit"], says("0.7"))   # the next two replies
    server.always = FAULTS["bad_key"]                  # every reply after those
    ... GptSettings(base_url=server.url) ...
    server.requests[0].prompt
"""

import json
import re
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_QUOTED = r'("(?:[^"\\\n]|\\.)*")'


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def query(self):
        return json.loads(re.search(_QUOTED, self.prompt)[1])

    @property
    def numbered(self):
        """The thread prompt's messages by number; empty for the paper prompt."""
        found = re.findall(rf"^(\d+) (?:\w+ )?{_QUOTED}$", self.prompt, re.MULTILINE)
        return {number: json.loads(text) for number, text in found}

    @property
    def texts(self):
        """The messages to be scored, under either prompt."""
        return list(self.numbered.values()) or [json.loads(re.findall(_QUOTED, self.prompt)[-1])]


def overlap(query, text):
    """The default score: 0.1, and up to 0.8 more for the share of the query's words in the text."""
    asked, said = (set(re.findall(r"\w+", part.casefold())) for part in (query, text))
    return round(0.1 + 0.8 * len(asked & said) / max(len(asked), 1), 2)


def says(content, finish_reason="stop", refusal=None, usage=True):
    """A completion. `content` is text, None, or a function of the request that gives either."""

    def respond(request):
        text = content(request) if callable(content) else content
        message = {"role": "assistant", "content": text, "refusal": refusal}
        completion = {
            "id": "chatcmpl-loopback",
            "object": "chat.completion",
            "created": 0,
            "model": request.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        }
        if usage:
            sent = sum(len(message["content"]) for message in request.body["messages"]) // 4
            written = len(text or "") // 4 + 1
            completion["usage"] = {
                "prompt_tokens": sent,
                "completion_tokens": written,
                "total_tokens": sent + written,
            }
        return 200, {}, completion

    return respond


def scores(scorer=overlap, edit=lambda scored: scored, **options):
    """A well-formed answer to either prompt. `edit` may change the thread prompt's scores."""

    def content(request):
        if not request.numbered:
            return str(scorer(request.query, request.texts[0]))
        scored = {number: scorer(request.query, text) for number, text in request.numbered.items()}
        return json.dumps(edit(scored), separators=(",", ":"))

    return says(content, **options)


def fails(status, message, headers=None, **details):
    """An error in OpenAI's form. The header keeps the SDK's retries quick."""
    headers = {"retry-after-ms": "1"} if headers is None else headers
    return lambda request: (status, headers, {"error": {"message": message, **details}})


FAULTS = {
    "rate_limit": fails(429, "Rate limit reached", type="requests", code="rate_limit_exceeded"),
    "server_error": fails(500, "The server had an error", type="server_error"),
    "no_quota": fails(429, "No credit left", type="insufficient_quota"),
    "bad_key": lambda request: fails(401, f"Bad key: {request.headers['authorization']}")(request),
    "unknown_model": fails(404, "The model does not exist", code="model_not_found"),
    "too_long": fails(400, "Over the context size", type="exceed_context_size_error"),
    "refusal": says(None, refusal="I cannot help with that."),
    "filtered": says(None, "content_filter"),
    "null": says(None),
    "cut_off": scores(finish_reason="length"),
    "prose": says("I would give this 0.8 out of 1."),
    "out_of_range": scores(lambda query, text: 7),
    "missing": scores(edit=lambda scored: dict(list(scored.items())[:-1])),
    "extra": scores(edit=lambda scored: scored | {"999": 0.5}),
    "html": lambda request: (200, {"content-type": "text/html"}, "<h1>Sign in</h1>"),
    "hang_up": lambda request: None,
}


class GptServer(ThreadingHTTPServer):
    """A responder takes a `Received` and gives (status, headers, body), or None to hang up."""

    request_queue_size = 256

    def __init__(self, delay=0.0, scorer=overlap):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.delay = delay
        self.always = scores(scorer)
        self.requests = []
        self.most_at_once = 0
        self._at_once = 0
        self._scripted = deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def script(self, *responders):
        self._scripted.extend(responders)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self.shutdown()
        self.server_close()

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            responder = self._scripted.popleft() if self._scripted else self.always
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        self._closing.wait(self.delay)
        try:
            return responder(request)
        finally:
            with self._lock:
                self._at_once -= 1


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        # A client that was cancelled has gone.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        size = int(self.headers["content-length"])
        sent = self.rfile.read(size)
        if len(sent) < size:
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.respond(Received(self.path, headers, json.loads(sent)))
        if response is None:
            return
        status, headers, body = response
        payload = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        standard = {"content-type": "application/json", "content-length": len(payload)}
        for name, value in (standard | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *arguments):
        pass
