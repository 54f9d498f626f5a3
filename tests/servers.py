"""A loopback server that speaks all five APIs from a script, and remembers what it was sent.

with Server() as server:
    server.script += [Answer(read=900), refusal(429)]   # then `server.default`, for ever
    ...                                                 # send to server.base_url(api)
    assert server.received[0].body == ...
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.replies import Answer, Raw, as_json, refusal


class Received(NamedTuple):
    method: str
    path: str
    headers: dict  # names in lower case
    data: bytes

    @property
    def body(self):
        return json.loads(self.data) if self.data else None

    @property
    def api(self):
        """None for anything but a call to a model."""
        path = self.path.partition("?")[0].lower()
        endings = {
            "messages": ("/messages", ":streamrawpredict", "/invoke-with-response-stream"),
            "responses": ("/responses",),
            "chat": ("/chat/completions",),
            "generate_content": ("generatecontent",),
            "interactions": ("/interactions",),
        }
        return next((api for api, ends in endings.items() if path.endswith(ends)), None)


@dataclass
class Server:
    script: list = field(default_factory=list)  # for calls: Answer, Raw, or request -> either
    default: object = field(default_factory=Answer)
    others: list = field(default_factory=list)  # the same for counts, lists and cache objects
    counted: int = 1234
    received: list = field(default_factory=list)
    caches: dict = field(default_factory=dict)  # Gemini cache objects by name

    def __enter__(self):
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def base_url(self, api):
        """As each SDK expects it."""
        return self.url + ("/v1" if api in ("responses", "chat") else "")

    @property
    def calls(self):
        return [request for request in self.received if request.api]

    def answer(self, request):
        with self._lock:
            self.received.append(request)
            script = self.script if request.api else self.others
            reply = script.pop(0) if script else self.default if request.api else self.housekeeping
        reply = reply(request) if callable(reply) else reply
        return reply.to(request) if isinstance(reply, Answer) else reply

    def housekeeping(self, request):
        path = request.path.partition("?")[0]
        if "cachedContents" in path:
            return self._cache_objects(request, path[path.index("cachedContents") :])
        if path.endswith(":countTokens"):
            return as_json({"totalTokens": self.counted})
        if path.endswith("/count-tokens"):
            return as_json({"inputTokens": self.counted})
        if request.method == "POST":
            return as_json({"input_tokens": self.counted})
        return as_json({"data": [{"id": "tiny"}], "models": [{"name": "models/tiny"}]})

    def _cache_objects(self, request, name):
        if request.method == "POST":
            name = f"cachedContents/c{len(self.received)}"
            self.caches[name] = {
                "name": name,
                "model": request.body["model"],
                "displayName": request.body.get("displayName", ""),
                "createTime": "2027-01-02T10:00:00.123456789Z",
                "expireTime": "2099-01-01T00:00:00Z",
                "usageMetadata": {"totalTokenCount": self.counted},
            }
        elif name == "cachedContents":
            return as_json({"cachedContents": list(self.caches.values())} if self.caches else {})
        if name not in self.caches:
            return refusal(404, "CachedContent not found")
        if request.method == "DELETE":
            del self.caches[name]
        return as_json(self.caches.get(name, {}))


class _Http(ThreadingHTTPServer):
    request_queue_size = 128  # with the usual 5, part of a burst waits a second to connect


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        server = self.server.owner
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply: Raw = server.answer(Received(self.command, self.path, headers, data))
        try:
            self.send_response(reply.status)
            for name, value in {"content-type": reply.content_type, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            server.closing.wait(reply.delay)
            self.wfile.write(reply.data)
            if reply.stall:
                server.closing.wait()
        except ConnectionError:
            pass  # the client hung up, as one that is cancelled does

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass
