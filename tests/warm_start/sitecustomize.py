"""Python runs this as it starts. A command of ours goes to the server, and ends with its status."""

import marshal
import os
import socket
import sys

_, *words = (word for word in sys.orig_argv if word != "-P")
is_job = "/workflow/scripts/" in "".join(words[:1])
# A later round of a run must keep its process id.
is_run = words[:2] == ["-m", "snakemake"] and "MATCHBOX_GOES_ON" not in os.environ
if is_job or is_run or words[:2] == ["-m", "matchbox"]:
    server = socket.socket(socket.AF_UNIX)
    server.connect(os.environ["WARM_SERVER"])
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(marshal.dumps((sys.orig_argv, os.getcwd(), dict(os.environ))))  # noqa: PTH109
    server.shutdown(socket.SHUT_WR)
    os._exit(server.recv(1)[0])
