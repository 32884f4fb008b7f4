"""Spreadsheets and delimited text, as pages of rows with the values that a person sees."""
