"""Sets rows of text and pictures on A4 pages. It reads no markup, so any text is printed as it is.

It uses MuPDF for its fonts, which cover nearly every script. ReportLab has no font fallback: it prints
boxes for “NO₃⁻” or Chinese.
"""
