"""A whole run in one ZIP, to be verified anywhere and reviewed on another machine. See docs/dossier.md."""
