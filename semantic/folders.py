"""Where we keep what can be worked out again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("SEMANTIC_CACHE") or user_cache_path("semantic-interop"))
