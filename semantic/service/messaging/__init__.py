"""Checking, storing and reading messages."""
