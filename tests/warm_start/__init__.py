"""Spare the tests' processes their imports, which are most of the time of a small run.

With `warm_variables()` in its environment, Python hands a command of ours to a server that has done
those imports (sitecustomize.py), and the server forks a process to run it (server.py). Forked
processes share one hash seed, always run this checkout's code, and get no signals from the test.
"""

import atexit
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent


@cache
def warm_variables():
    folder = TemporaryDirectory()
    address = f"{folder.name}/socket"
    command = [sys.executable, "-P", HERE / "server.py", address]
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    atexit.register(folder.cleanup)
    atexit.register(server.kill)
    assert server.stdout.readline() == b"ready\n"
    path = os.pathsep.join(filter(None, [str(HERE), os.getenv("PYTHONPATH")]))
    return {"WARM_SERVER": address, "PYTHONPATH": path}
