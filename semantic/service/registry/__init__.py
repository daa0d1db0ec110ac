"""What decides a message's verdict: ontologies, alignments, rules, agents and protocols."""
