"""Pass an interruption on to the jobs, which `kill` and a closed terminal may not reach."""

from contextlib import suppress

LAUNCHER_PID = "MATCHBOX_LAUNCHER_PID"
EXIT_INTERRUPTED = 130


def stop_scripts(folder: str) -> None:
    """Ask the jobs on this machine to stop. An evaluate job first stores its calls in flight."""
    import psutil

    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(word.startswith(folder) for word in process.cmdline()[:3]):
                process.terminate()
