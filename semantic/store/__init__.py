"""The durable state of a hub, in SQLite or PostgreSQL."""

from . import tables
from .backup import export_store, import_store
from .database import Store, Transaction, store_exists
from .prepared import read_among, write_each

__all__ = ["Store", "Transaction", "export_store", "import_store", "read_among", "store_exists", "tables", "write_each"]
