"""Runs a page's Python blocks in one namespace. Each line of input is a block, and each line of output its result."""

import io
import json
import os
import sys
import traceback
from contextlib import redirect_stdout

if __name__ == "__main__":
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.path[0] = ""
    namespace = {"__name__": "__main__"}
    for line in sys.stdin:
        code, environment = json.loads(line)
        os.environ.update(environment)
        os.chdir(environment["PWD"])
        printed, error = io.StringIO(), None
        try:
            with redirect_stdout(printed):
                exec(compile(code, "<block>", "exec"), namespace)
        except BaseException:
            error = traceback.format_exc()
        print(json.dumps([printed.getvalue(), error]), file=results, flush=True)
