"""Bridges to other protocols and frameworks. Each but `http` needs an extra."""
