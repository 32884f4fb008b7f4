"""Tables of results and of limits: what their titles, columns and cells say."""
