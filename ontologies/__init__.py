"""The background ontology and the demo vendors, installed as `semantic._ontologies`."""
