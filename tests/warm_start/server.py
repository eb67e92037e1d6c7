"""Import the library once, then fork a process for each command that sitecustomize.py sends."""

import atexit
import gc
import marshal
import os
import runpy
import signal
import socket
import sys
from importlib import import_module
from pathlib import Path

LIBRARIES = ["snakemake.cli", "snakemake.workflow", "pandas", "PIL.Image"]
LIBRARIES += ["matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg"]


def do_imports():
    import matchbox

    root = Path(matchbox.__file__).parent
    files = (path.relative_to(root.parent) for path in root.rglob("[!_]*.py"))
    for name in (*LIBRARIES, *(".".join(path.with_suffix("").parts) for path in files)):
        import_module(name)
    matchbox.grade_boxed("x", r"\boxed{x+1}")  # builds the maths parser
    assert "huggingface_hub" not in sys.modules, "it reads $HF_ENDPOINT as it is imported"
    gc.freeze()


def fork_for_next_command(listener):
    """Returns only in a new process, whose parent waits for it and reports its status."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        client, _ = listener.accept()
        if not os.fork():
            break
        client.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if child := os.fork():
        client.send(bytes([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) % 256]))
        os._exit(0)
    return client


def run_as(client):
    for ours, theirs in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(theirs, ours)
        os.close(theirs)
    sys.orig_argv, folder, variables = marshal.loads(client.makefile("rb").read())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    os.environ.pop("MATCHBOX_LAUNCHER_PID", None)  # the launcher is not this process's parent
    sys.path[:0] = variables["PYTHONPATH"].split(os.pathsep)
    _, *sys.argv = (word for word in sys.orig_argv if word != "-P")
    if sys.argv[0] == "-m":
        del sys.argv[0]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


def leave():
    """The last step of an exit. Python's own would tear down every module."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


status = 1
atexit.register(leave)
do_imports()
with socket.create_server(sys.argv[1], family=socket.AF_UNIX) as listener:
    print("ready", flush=True)
    client = fork_for_next_command(listener)
try:
    run_as(client)
    status = 0
except SystemExit as end:
    status = end.code if isinstance(end.code, int) else int(end.code is not None)
    raise
