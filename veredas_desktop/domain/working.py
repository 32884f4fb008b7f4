"""What a model that writes its own program keeps in mind, and what came of each piece of its code."""

from typing import Literal

from veredas_desktop.domain.frozen import Frozen


class PlanItem(Frozen):
    step: str
    status: Literal["todo", "doing", "done", "dropped"] = "todo"


class Fact(Frozen):
    fact: str
    source: str


class WorkingState(Frozen):
    """The model's own notes. They guide its next turn, and are never evidence."""

    goal: str = ""
    plan: tuple[PlanItem, ...] = ()
    decisions: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    open_questions: tuple[str, ...] = ()

    def sections(self) -> dict[str, list[str]]:
        """The lines of each part that is not empty."""
        parts = {
            "goal": [self.goal] if self.goal else [],
            "plan": [f"[{item.status}] {item.step}" for item in self.plan],
            "decisions": list(self.decisions),
            "facts": [f"{item.fact} ({item.source})" for item in self.facts],
            "open_questions": list(self.open_questions),
        }
        return {name: lines for name, lines in parts.items() if lines}


class CodeWork(Frozen):
    """One block of code, with the variables and the working state as it left them."""

    code: str
    output: str
    error: str | None = None
    variables: dict[str, str] = {}  # noqa: RUF012
    state: WorkingState = WorkingState()
