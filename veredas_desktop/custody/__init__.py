"""Proving what was signed: keys, signatures, verification, dossiers and erasure."""
