"""Each laboratory result against its limit."""

from veredas_desktop.pipeline.casefile import Rule
from veredas_desktop.recipes.exceedances.judging import judge_results
from veredas_desktop.recipes.exceedances.rows import exceedance_rows
from veredas_desktop.recipes.tables.maps import keep_answer, read_tables, survey_tables
from veredas_desktop.recipes.tables.reading import FIELDS

SAMPLE_KEYS = ("site", "point", "parameter", "date")

RULES = {
    "result_tables": Rule(
        ("documents",), "records", read_tables, ("site", *FIELDS), survey_tables, keep_answer
    ),
    "results": Rule(("records",), "results", judge_results, SAMPLE_KEYS),
    "exceedances": Rule(("results",), "findings", exceedance_rows),
}
