"""Laboratory results against what the agency's notices allege."""

from veredas_desktop.pipeline.casefile import Rule
from veredas_desktop.recipes.cross.pairing import find_allegations, pairing_rows
from veredas_desktop.recipes.exceedances import SAMPLE_KEYS

RULES = {
    "allegations": Rule(("records",), "allegations", find_allegations, SAMPLE_KEYS),
    "pairings": Rule(("results × allegations",), "findings", pairing_rows),
}
