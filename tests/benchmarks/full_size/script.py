"""What the scripted models say: nine turns of code that run alike in Veredas and in rlms."""

from tests.benchmarks.full_size.corpus import PATTERN
from tests.support.model_server import completion
from tests.support.programmer import repl

_ASK = "Que prazos constam deste documento?\\n"
TURNS = (
    "print(len(context), sum(len(text) for text in context.values()))",
    f"import re\nsought = re.compile('{PATTERN}', re.IGNORECASE)\n"
    "hits = [doc for doc, text in context.items() if sought.search(text)]\nprint(len(hits))",
    "chosen = [doc for doc in hits if 20000 < len(context[doc]) < 100000][:13]\n"
    "print(context[chosen[0]][:2000])",
    f"first = llm_query_batched(['{_ASK}' + context[doc] for doc in chosen[:8]])\nprint(first)",
    "quotes = {d: [line for line in context[d].split('\\n') if sought.search(line)][0] for d in chosen}\n"
    "print(quotes)",
    f"second = llm_query_batched(['{_ASK}' + context[doc] for doc in chosen[8:]])\nprint(second)",
    "summary = llm_query('Resuma:\\n' + '\\n'.join(first + second))\nprint(summary)",
    "findings = [{'statement': q, 'citations': [{'doc': d, 'quote': q}]} for d, q in quotes.items()]\n"
    "print(len(findings))",
    "answer['content'] = str(len(hits))\nanswer['findings'] = findings\nanswer['ready'] = True",
)
SUB_CALLS = 14
SUB_REPLY = "Um prazo, de 90 dias."


def nine_turns():
    turns = iter(TURNS)

    def reply(request):
        response = completion(request, SUB_REPLY if len(request.body["messages"]) == 1 else repl(next(turns)))
        # rlms fails without it.
        response.body["usage"]["total_tokens"] = sum(response.body["usage"].values())
        return response

    return reply
