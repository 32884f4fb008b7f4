"""The generated key, checked by reading the generated text alone."""

import json
import re
from collections import Counter
from datetime import datetime
from decimal import Decimal

import pytest

from veredas_desktop.evaluation.fiction import generate

DAY = r"(\d\d/\d\d/\d{4})"


def day(text):
    return datetime.strptime(text, "%d/%m/%Y")


def amount(text):
    return Decimal(text.replace(",", "."))


class Auditor:
    """Answers from the words of the question and of the papers, with none of the generator's facts."""

    def __init__(self, papers):
        self.papers = papers

    def find(self, pattern):
        return [(path, *m.groups()) for path, text in self.papers.items() for m in re.finditer(pattern, text)]

    def one(self, pattern):
        found = self.find(pattern)
        assert len(found) <= 1
        return ({found[0][0]}, found[0][1]) if found else (set(), None)

    def answer(self, asked):
        if m := re.search(r"para (?:.* )?apresentar (.*)\?", asked):
            return self.one(rf"apresentar {m[1]} em (\d+ dias)")
        if m := re.search(r"resultado de (\w+) no laudo (\S+)", asked):
            return self.one(rf"(?s)análise nº {m[2]}.*Resultado de {m[1]}: (\S+ mg/L)")
        if m := re.search(r"traz (\w+) acima", asked):
            return self.exceedance(m[1])
        if m := re.search(r"Notificação nº (\S+)\?", asked):
            return self.days_to_reply(m[1])
        if "depois do prazo" in asked:
            return self.late_filing()
        if "Até quando" in asked:
            return self.one(f"válida até {DAY}")
        if m := re.search("multa|vazão|mercúrio", asked):
            return self.one(f"({m[0]})")
        paths = self.counted(asked)
        return set(paths), str(len(paths))

    def counted(self, asked):
        if m := re.search(r"superior a (\d+)", asked):
            return [path for path, n in self.find(r"Condicionante .* (\d+) dias") if int(n) > int(m[1])]
        if m := re.search(r"de (\w+) passam de (\S+)", asked):
            return [path for path, v in self.find(rf"Resultado de {m[1]}: (\S+)") if amount(v) > amount(m[2])]
        if m := re.search(r"PM-\d+", asked):
            return [path for (path,) in self.find(m[0])]
        subject = "óleo|fluido|diesel" if "vazamentos" in asked else r"poeira|\bpó\b"
        return [path for (path,) in self.find(rf"(?m)^(?!Não houve|.*simulado).*(?:{subject})")]

    def exceedance(self, name):
        ((licence, limit),) = self.find(rf"Limite de {name} .*: (\S+)")
        results = self.find(rf"(?s)análise nº (\S+).*Resultado de {name}: (\S+)")
        ((report, number),) = ((path, n) for path, n, value in results if amount(value) > amount(limit))
        return {licence, report}, number

    def late_filing(self):
        ((licence, issued),) = self.find(f"Emitida em {DAY}")
        allowed = {duty: int(days) for _, duty, days in self.find(r"apresentar (.*) em (\d+) dias")}
        ((receipt, number),) = (
            (path, number)
            for path, when, number, what in self.find(rf"recebeu em {DAY}, sob o protocolo (\S+), (o .*)\.")
            if (day(when) - day(issued)).days > allowed[what]
        )
        return {licence, receipt}, number

    def days_to_reply(self, number):
        notice, sent = self.one(rf"(?s)\nNotificação nº {number}.*Em {DAY}")
        receipt, replied = self.one(rf"recebeu em {DAY}.*Notificação nº {number}")
        return notice | receipt, sent and f"{(day(replied) - day(sent)).days} dias"


@pytest.mark.parametrize("seed", range(8))
def test_the_key_is_what_the_papers_say(seed):
    papers, questions = generate(seed)
    assert Counter(q.kind for q in questions) == {"lookup": 40, "counting": 50, "crossing": 30}
    unanswerable = Counter(q.kind for q in questions if not q.expected_docs)
    assert unanswerable == {"lookup": 10, "counting": 3, "crossing": 3}
    assert all(text.startswith("DOCUMENTO FICTÍCIO") for text in papers.values())
    for question in questions:
        auditor = Auditor({path: text for path, text in papers.items() if path.startswith(question.site)})
        key = set(question.expected_docs), question.expected_answer
        assert auditor.answer(question.question) == key, question


def test_a_seed_gives_one_set():
    assert generate(1) == generate(1) != generate(2)


def test_the_written_set_loads_and_can_be_evaluated(firm, tmp_path):
    written = firm.command("eval-generate", tmp_path / "set", "--json").json
    assert firm.workspace.ingest(written["corpus"]).documents == written["documents"] == 250
    report = firm.command(
        "eval", written["questions"], "--only", "lookup-02,lookup-04", "--yes", "--json"
    ).json
    # The scripted reader lists the licence's deadlines, whatever is asked.
    assert [result["verdict"] for result in report["results"]] == ["right", "invented"]
    before = (tmp_path / "set" / "questions.jsonl").read_text("utf-8")
    assert len([json.loads(line) for line in before.splitlines()]) == 120
    assert firm.command("eval-generate", tmp_path / "set", "--seed", 2).status == 2
    assert (tmp_path / "set" / "questions.jsonl").read_text("utf-8") == before
