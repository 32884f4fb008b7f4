"""Question sets, scores, calibration and second opinions."""
