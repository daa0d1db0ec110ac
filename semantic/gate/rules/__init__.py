"""Rules: bound to the two ontologies once, then read from and placed into each message."""
