"""What the office formats share: packages, passwords and embedded files."""
