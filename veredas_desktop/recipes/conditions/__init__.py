"""The conditions recipe: what each licence demands, by when, and what proves that it was done."""
