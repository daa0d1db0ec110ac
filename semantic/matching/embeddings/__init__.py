"""Sentence embeddings: the default model on onnxruntime, any other through sentence-transformers."""

from .embedder import DEFAULT_MODEL, Embedder, open_model
from .encoders import Vectors

__all__ = ["DEFAULT_MODEL", "Embedder", "Vectors", "open_model"]
