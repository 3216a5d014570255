"""Runs a command, and prints as JSON the seconds spent in `Project`'s methods and the peak memory. Linux only."""

import contextlib
import inspect
import json
import os
import re
import sys
import time
from pathlib import Path

from graphfnd.cli import main

calls = []


def timed(method):
    def call(*arguments, **options):
        began = time.perf_counter()
        result = method(*arguments, **options)
        calls.append(time.perf_counter() - began)
        return result

    return call


if "--help" not in sys.argv:
    from graphfnd import Project

    for name, method in inspect.getmembers(Project, inspect.isfunction):
        setattr(Project, name, timed(method))
with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
    if status := main(standalone_mode=False):
        sys.exit(status)
# Not ru_maxrss, which starts at the parent's peak.
kilobytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
print(json.dumps([max(calls, default=0), kilobytes / 2**20]))
