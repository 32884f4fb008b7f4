"""Scripted readings for the recipes: what a careful reader would reply, and ways to spoil it."""

import datetime
import re

from tests.support.model_server import completion
from veredas_desktop.domain.recipes import recipes
from veredas_desktop.i18n.language import Language, catalogue

AS_OF = datetime.date(2026, 9, 30)


def condition(line, subject, value="", kind="obligation", item="", also=()):
    return {"subject": subject, "value": value, "kind": kind, "item": item, "line": line, "also": list(also)}


def careful_conditions(lines):
    for number, text in lines.items():
        item = re.search(r"(?i)condicionante (\d+)", text)
        if row := re.fullmatch(r"(\d+) \| (.*) \| (.*)", text):
            yield condition(number, " ".join(row[2].split()[:6]), row[3], item=row[1])
        elif row := re.fullmatch(r"(?:Condicionante (\d+)|Anexo) \| (.*)", text):
            yield condition(number, row[2], kind="delivery", item=row[1] or "")
        elif item and (change := re.search(r"(?i)prorrog|revog", text)):
            value = re.search(r"\d\d/\d\d/\d{4}|\d+ dias|$", text)[0]
            kind = "revocation" if change[0] == "revog" else "extension"
            yield condition(number, text[:30], value, kind, item[1])


def reader(conditions=careful_conditions, results=None, notices=None):
    """`results` and `notices` give, for some words of a line, the fields of the record that cites it."""

    def script(request):
        task = request.body["messages"][-1]["content"].rpartition("Question:")[2]
        if "obligations" in task:
            return completion(request, list(conditions(request.lines)))
        known = (notices if "agency" in task else results) or {}
        blank = dict.fromkeys(("value", "unit", "limit", "point", "date"), "")
        records = [
            blank | {"line": number} | fields
            for number, text in request.lines.items()
            for words, fields in known.items()
            if words in text
        ]
        return completion(request, records)

    return script


def ask(firm, recipe, **options):
    """Also checks that all that the findings say has words, and is declared by the recipe."""
    run = firm.ask("?", recipe=recipe, **{"terms": None, "as_of": AS_OF} | options)
    for finding in run.findings:
        codes = [f"state_name.{finding.state}", f"count_of.{finding.state}"]
        codes += [f"warning.{flag}" for flag in finding.flags]
        codes += [f"field_name.{field.name}" for field in finding.fields]
        codes += [note.code for note in finding.explanation]
        assert set(codes) <= set(catalogue()), set(codes) - set(catalogue())
        assert finding.fields[0].name == "subject"
        declared = recipes()[recipe]
        warnings = {warning for citation in finding.citations for warning in citation.warnings}
        assert finding.state in declared.states
        assert set(fields(finding)) <= set(declared.fields)
        assert set(finding.flags) - warnings <= set(declared.flags)
        assert explained(finding, "pt")
    return run


def fields(finding):
    return {field.name: field.text for field in finding.fields}


def paths(finding, name):
    """The documents that a field cites."""
    cited = (at for field in finding.fields if field.name == name for at in field.citations)
    return {finding.citations[at].path for at in cited}


def explained(finding, language="en"):
    return " ".join(map(Language(language).say, filter(None, (*finding.explanation, finding.searched))))
