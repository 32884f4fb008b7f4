"""A run as papers for people: the PDF working paper, the workbook, and one site's extract of either."""
