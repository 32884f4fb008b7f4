"""A resumed run keeps a decision only if its finding gets the id that the first release gave it."""

from tests.support.in_process import read_in_this_process  # noqa: F401
from veredas_desktop.domain.findings import Span
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.runs import starting

RUN = "r261229-0123456789abcdef"


def test_a_listed_finding(firm, monkeypatch):
    monkeypatch.setattr(starting, "new_id", lambda initial: RUN)
    firm.load({"A/a.txt": "Condicionante 1: enviar o laudo em 30 dias."})
    assert [finding.id for finding in firm.ask().findings] == ["f33fa9bd1dd7fd03f"]


def test_a_recipe_s_finding():
    case = Casefile(RUN, None, None, None, None)
    assert case.finding_id("overdue", "A", [("e1", (Span(page=1, start=2, end=3),))]) == "f3ec97955dd799760"
