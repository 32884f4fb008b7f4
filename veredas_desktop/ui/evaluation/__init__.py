"""Measuring a model: question sets and calibration."""
