"""What the product says, kept as a code and its parameters until someone reads it."""

from veredas_desktop.domain.frozen import Frozen


class Message(Frozen):
    """`code` is a key of the catalogue in `resources/translations`."""

    code: str
    params: dict[str, "int | str | Message"] = {}  # noqa: RUF012


def message(code: str, /, **params: int | str | Message) -> Message:
    return Message(code=code, params=params)
