"""A person's review of the mappings that wait, an operation at a time, and where it is saved. It draws nothing."""
