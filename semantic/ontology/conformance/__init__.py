"""Judges finished content by its ontology's shapes, as SHACL judges the graph that the content stands for."""
