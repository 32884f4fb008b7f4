"""The two calculators: when an obligation falls due, and whether a result meets its limit."""
