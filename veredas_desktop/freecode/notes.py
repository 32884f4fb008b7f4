"""The rules by which the model updates its working state."""

from pydantic import ValidationError

from veredas_desktop.domain.runs import WorkingState
from veredas_desktop.freecode.sandbox.protocol import HostError, Json

MOST_CHARS = 4000
_GROWING = ("decisions", "facts")


def updated(state: WorkingState, /, *, replace: bool = False, **parts: Json) -> WorkingState:
    """Decisions and facts are added to, so that leaving one out does not forget it. The rest is replaced."""
    if unknown := sorted(set(parts) - set(WorkingState.model_fields)):
        raise HostError(
            f"update_state has no {unknown[0]!r}; it takes {', '.join(WorkingState.model_fields)}"
        )
    if isinstance(plan := parts.get("plan"), list):
        parts["plan"] = [{"step": item} if isinstance(item, str) else item for item in plan]
    try:
        given = WorkingState.model_validate(parts)
    except ValidationError as error:
        first = error.errors()[0]
        raise HostError(f"update_state: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    changes = {name: getattr(given, name) for name in parts}
    for name in () if replace else set(_GROWING) & set(parts):
        changes[name] = tuple(dict.fromkeys(getattr(state, name) + changes[name]))
    new = state.model_copy(update=changes)
    if len(rendered(new)) > MOST_CHARS:
        raise HostError(
            f"The working state would pass {MOST_CHARS} characters. Keep data in variables,"
            " and shorten the state with update_state(..., replace=True)."
        )
    return new


def rendered(state: WorkingState) -> str:
    return "\n".join(
        f"{name.replace('_', ' ').capitalize()}:" + "".join(f"\n- {line}" for line in lines)
        for name, lines in state.sections().items()
    )
