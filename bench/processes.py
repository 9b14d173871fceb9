"""Runs and times one shell command."""

import os
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

OPERATORS = {"|", "&", "&&", ">"}


class RunError(Exception):
    """A command failed, or left an output that cannot be read."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def available_cpus() -> int:
    return len(os.sched_getaffinity(0))


def start(command: str, folder: Path, errors: int, cpus: int) -> subprocess.Popen[bytes]:
    """Leaves the shell out where it can, since that takes as long to start as the shortest jobs."""
    words = shlex.split(command)
    if OPERATORS.intersection(words):
        words = ["bash", "-e", "-o", "pipefail", "-c", command]
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cpus])
    try:
        with (folder / "stdout").open("wb") as output:
            return subprocess.Popen(
                words, cwd=folder, stdout=output, stderr=errors, start_new_session=True
            )
    finally:
        os.sched_setaffinity(0, allowed)


def run(command: str, folder: Path, cpus: int | None = None, limit: float | None = None) -> Usage:
    """Runs in `folder`, with its output in a file named stdout, for at most `limit` seconds."""

    def stop() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    with tempfile.TemporaryFile() as errors:
        timer = threading.Timer(limit or threading.TIMEOUT_MAX, stop)
        timer.daemon = True
        timer.start()
        began = time.perf_counter()
        process = start(command, folder, errors.fileno(), cpus or available_cpus())
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
        except BaseException:
            stop()
            raise
        finally:
            timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            message = errors.read()[-500:].decode(errors="replace").rstrip()
            raise RunError(f"{command}: status {process.returncode} at {seconds:.1f} s\n{message}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
