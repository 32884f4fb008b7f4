"""The working paper's sections, as blocks to be typeset."""
