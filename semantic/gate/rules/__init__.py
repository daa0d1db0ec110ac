"""Runs rules on a message: `read` takes their inputs, `evaluate` computes, `write` places. `apply` does all in turn."""
