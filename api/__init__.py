"""The HTTP service, installed as `semantic.api`."""
