"""Helpers that know nothing of ontologies or messages."""
