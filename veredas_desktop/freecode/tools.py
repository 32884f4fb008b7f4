"""The functions that the model's code may call which need no model."""

from veredas_desktop.freecode.answers import as_text
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.sandbox.protocol import HostFunction, Json


def tools_for(context: Context) -> dict[str, HostFunction]:
    def search(words: Json) -> Json:
        return context.search(as_text(words))

    return {"search": search}
