"""A run as files: the PDF working paper, the workbook, one site's extract of either, and the log."""
