"""The three sites. Every name is invented, and a CNPJ of one repeated digit is never issued."""

from datetime import date

from sample_corpus.sites import campo_sereno, serra_azul, vale_do_buriti

# The day on which the conditions' states are true.
AS_OF = date(2026, 9, 30)
SITES = (serra_azul.SITE, vale_do_buriti.SITE, campo_sereno.SITE)
