"""Signing, verifying and handing over."""
