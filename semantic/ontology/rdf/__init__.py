"""Reads OWL, RDFS, SKOS and SHACL into the model: a syntax gives triples, and the reader interprets them."""
