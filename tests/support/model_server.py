"""A scripted OpenAI-compatible server on loopback. It proves plumbing, and never accuracy."""

import json
import math
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    body: dict
    headers: dict
    number: int

    @property
    def lines(self):
        """The numbered lines of the last message, by number."""
        found = re.findall(r"^L(\d+): (.*)$", self.body["messages"][-1]["content"], re.MULTILINE)
        return {int(number): text for number, text in found}

    @property
    def text(self):
        return "".join(message["content"] for message in self.body["messages"])

    @property
    def cap(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens", math.inf)


@dataclass
class Response:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG, HANG_UP = Response(status=-1), Response(status=-2)


def _honest_count(request):
    """Steps over the counts at which a server looks as if it had cut the prompt to its window."""
    tokens = len(request.text) // 4
    return tokens + 12 * (tokens > 1000 and (tokens + 2) % 1024 < 12)


def completion(request, content, *, finish="stop", usage=True, prompt_tokens=None, completion_tokens=None):
    content = content if isinstance(content, str) else json.dumps({"records": content})
    body = {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish}]}
    if usage:
        body["usage"] = {
            "prompt_tokens": prompt_tokens or _honest_count(request),
            "completion_tokens": completion_tokens or min(len(content) // 4, request.cap),
        }
    return Response(body)


def error(status, text="something went wrong", **headers):
    return Response(
        {"error": {"message": text}}, status, {k.replace("_", "-"): v for k, v in headers.items()}
    )


def deadline_records(request):
    """One record per line that gives a number of days."""
    days = ((number, line, re.search(r"\d+ dias", line)) for number, line in request.lines.items())
    return [
        {"line": number, "subject": line[:24].strip(), "value": found[0]}
        for number, line, found in days
        if found
    ]


def finds_deadlines(request):
    return completion(request, deadline_records(request))


class ModelServer:
    """`script` turns each request into a response. The server keeps its own account of what it billed."""

    def __init__(self, port=0, tls=None):
        self.script = finds_deadlines
        self.requests = []
        # What a GET of each path answers.
        self.pages = {}
        self.billed = []
        self.hanging = threading.Event()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", port), self._handler())
        self.port = self._http.server_port
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.port}/v1"
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def respond(self, body, headers):
        with self._lock:
            self.requests.append(request := Received(body, headers, len(self.requests) + 1))
        response = self.script(request)
        if response is HANG:
            self.hanging.set()
            self._closing.wait(60)
        elif isinstance(response.body, dict) and "usage" in response.body:
            self.billed.append(response.body["usage"])
        return response

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with suppress(OSError, json.JSONDecodeError):
                    body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                    response = server.respond(
                        body, {name.lower(): value for name, value in self.headers.items()}
                    )
                    if response.status > 0:
                        self.send(response)

            def do_GET(self):
                self.send(Response(server.pages[self.path]) if self.path in server.pages else error(404))

            def send(self, response):
                data = (
                    response.body if isinstance(response.body, str) else json.dumps(response.body)
                ).encode()
                self.send_response(response.status)
                sent = {"Content-Type": "application/json", "Content-Length": len(data), **response.headers}
                for name, value in sent.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *arguments):
                pass

        return Handler
