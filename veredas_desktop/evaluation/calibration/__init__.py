"""Finds how much text a model can take, by planting facts in more and more of it."""
