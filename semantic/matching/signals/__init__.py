"""The evidence for each candidate pair, as numbers. One module for each source of it."""
