"""The durable state of a hub, in SQLite or PostgreSQL."""

from . import tables
from .backup import export_store, import_store
from .bulk_insert import insert_all
from .database import Store, Transaction, store_exists

__all__ = ["Store", "Transaction", "export_store", "import_store", "insert_all", "store_exists", "tables"]
