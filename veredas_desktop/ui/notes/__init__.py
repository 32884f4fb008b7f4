"""Long-term notes: the list, and the dialog in which a person saves one."""
