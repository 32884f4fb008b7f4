"""Veredas Desktop."""
