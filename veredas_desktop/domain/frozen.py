"""The base of every record that is stored as JSON."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """Immutable and validated. A new field needs a default, so that older records still load."""

    model_config = ConfigDict(frozen=True, defer_build=True)
