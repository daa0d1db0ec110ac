"""Runs one alignment job. It reads its order from standard input, and ends at once when that closes."""

import json
import os
import sys
from threading import Thread

from .hub import Hub


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    order = json.loads(sys.stdin.readline())
    Thread(target=_end_with_parent, daemon=True).start()
    with Hub(order["store"], matching=order["options"]) as hub:
        hub._jobs.run(hub._jobs.get(order["job"]))


if __name__ == "__main__":
    main()
