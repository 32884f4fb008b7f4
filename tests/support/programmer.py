"""A scripted root model, which gives set replies in order, beside a scripted reader."""

import json

from tests.support.model_server import Response, completion

ROOT = "scripted-root"


def repl(code):
    return f"```repl\n{code}\n```"


def finish(content="Pronto.", findings="[]"):
    return repl(f"answer['content'] = {content!r}\nanswer['findings'] = {findings}\nanswer['ready'] = True")


def citing(statement, path, quote):
    return [{"statement": statement, "citations": [{"doc": path, "quote": quote}]}]


class Programmer:
    def __init__(self, firm, sandbox="embedded"):
        self.firm = firm
        self.server = firm.server
        self.sandbox = sandbox
        self.reader = lambda request: completion(request, f"read {len(request.text)}")
        self.configure()

    def configure(self, reader=None, root=None, step_seconds=20, **free_code):
        self.firm.use_model(**(reader or {}))
        root = {"base_url": self.server.url, "name": ROOT, "input_price": 1.25, "output_price": 10} | (
            root or {}
        )
        sections = {
            "models.root": root,
            "sandbox": {"kind": self.sandbox, "step_seconds": step_seconds},
            "free_code": free_code,
        }
        with self.firm.workspace.settings_file.path.open("a", encoding="utf-8") as file:
            for name, values in sections.items():
                file.write(
                    f"\n[{name}]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in values.items())
                )

    def replies(self, *replies):
        """The last reply is repeated. One that is a function is given the request."""
        self.server.requests.clear()
        waiting = list(replies)

        def script(request):
            if request.body["model"] != ROOT:
                return self.reader(request)
            reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            reply = reply(request) if callable(reply) else reply
            return reply if isinstance(reply, Response) else completion(request, reply)

        self.server.script = script

    def ask(self, *replies, question="Quais são os prazos?", **options):
        self.replies(*replies)
        return self.firm.ask(question, terms=options.pop("terms", None), mode="free", **options)

    @property
    def turns(self):
        return [request for request in self.server.requests if request.body["model"] == ROOT]

    @property
    def subcalls(self):
        return [request for request in self.server.requests if request.body["model"] != ROOT]

    def told(self, turn):
        """What the root model was told at the end of the prompt of this turn, counted from 1."""
        return self.turns[turn - 1].body["messages"][-1]["content"]
