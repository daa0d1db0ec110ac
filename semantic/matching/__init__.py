"""Aligning two ontologies, and finding the concept that a sentence asks for."""
