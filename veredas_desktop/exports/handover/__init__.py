"""The register as it is handed to a client: a report, a workbook and a calendar."""
