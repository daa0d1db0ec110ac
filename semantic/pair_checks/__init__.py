"""Checks of a pair for CI: its examples, what they leave uncovered, and what a new version of a schema breaks."""
