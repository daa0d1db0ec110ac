"""The stored settings that decide verdicts: ontologies, alignments, rules, agents and protocols."""
