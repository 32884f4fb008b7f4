"""Small rules about text that every package must agree on: folding, stems, number words and dates."""
