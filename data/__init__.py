"""Bundled tables, word lists and demo messages, installed as `semantic._data`."""
