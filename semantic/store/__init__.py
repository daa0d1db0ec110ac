"""The durable state of a hub, in SQLite or PostgreSQL."""

from . import tables
from .backup import export_store, import_store
from .database import Store, Transaction, store_exists

__all__ = ["Store", "Transaction", "export_store", "import_store", "store_exists", "tables"]
