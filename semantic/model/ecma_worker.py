"""A process that matches ECMA-262 patterns, since `regress` can only be stopped by ending its process.

It reads `[pattern, flags, text, seconds]` a line, and answers with the outcome and the time that it took. It imports
nothing of ours, to start fast.
"""

import faulthandler
import json
import signal
import struct
import sys
from functools import lru_cache
from time import process_time

MATCH, NO_MATCH, BAD_PATTERN = b"1", b"0", b"!"
ANSWER = struct.Struct("<cf")


def _limit(seconds: float) -> None:
    """Ends the process after that time, even while the engine holds the interpreter. Zero lifts the limit."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _serve() -> None:
    import regress

    compiled = lru_cache(maxsize=1024)(regress.Regex)
    for line in sys.stdin.buffer:
        pattern, flags, text, seconds = json.loads(line)
        started = process_time()
        _limit(seconds)
        try:
            answer = MATCH if compiled(pattern, flags).find(text) else NO_MATCH
        except regress.RegressError:
            answer = BAD_PATTERN
        _limit(0)
        sys.stdout.buffer.write(ANSWER.pack(answer, process_time() - started))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    _serve()
