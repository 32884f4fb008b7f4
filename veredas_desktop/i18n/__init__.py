"""Wording: turns messages and records into English or Brazilian Portuguese."""
