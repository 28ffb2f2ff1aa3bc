"""Guided lessons: the bundled TOML files, and their reader."""
