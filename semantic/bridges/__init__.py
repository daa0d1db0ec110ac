"""Puts the gate in front of other frameworks. Each bridge needs an extra of its name, and is imported on use."""
