"""Errors that a person can act on. Anything else that is raised is a bug."""

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.i18n.language import Language


class VeredasError(Exception):
    """Bad input, a refusal or a missing part. Its message names the cause and the remedy."""

    def __init__(self, code: str, /, **params: int | str | Message) -> None:
        super().__init__(code)
        self.message = message(code, **params)

    def __str__(self) -> str:
        return Language().say(self.message)


class Cancelled(VeredasError):
    """The person asked to stop."""

    def __init__(self) -> None:
        super().__init__("error.cancelled")
