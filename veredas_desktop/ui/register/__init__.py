"""The panel, and the screens of obligations and results: the register, as the window shows it."""
