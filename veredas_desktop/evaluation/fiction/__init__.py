"""Invented sites and their papers, with questions whose answers are known by construction."""
