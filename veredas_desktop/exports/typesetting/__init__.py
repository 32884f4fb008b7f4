"""Sets rows of text and pictures on A4 pages. It reads no markup, so any text is printed as it is."""
