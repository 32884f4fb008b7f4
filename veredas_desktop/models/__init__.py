"""Talking to a model: where text may go, token bounds, the client and the embedded server."""
