"""API keys, which live in the environment or the system's keyring and never in the workspace."""

import os

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.settings import EndpointSettings

_SERVICE = "veredas"


def api_key(endpoint: EndpointSettings) -> str | None:
    """A key in the keyring belongs to one address, so it is never sent to another."""
    if endpoint.api_key_env:
        if key := os.environ.get(endpoint.api_key_env, "").strip():
            return key
        raise VeredasError("error.api_key_unset", variable=endpoint.api_key_env)
    import keyring

    try:
        return keyring.get_password(_SERVICE, endpoint.base_url)
    except keyring.errors.KeyringError:
        return None


def remember_key(endpoint: EndpointSettings, key: str) -> None:
    import keyring

    try:
        keyring.set_password(_SERVICE, endpoint.base_url, key)
    except keyring.errors.KeyringError as error:
        raise VeredasError("error.no_keyring") from error
