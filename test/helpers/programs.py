"""Running a program as a user would, and reading its tables."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HANG_SECONDS = 300


@dataclass
class Program:
    """Each argument is a path, or text that is split at spaces: `run("view -q 20", path)`."""

    path: Path
    folder: Path  # where it runs
    environment: dict

    def command(self, *arguments):
        words = [str(self.path)]
        for argument in arguments:
            words += [str(argument)] if isinstance(argument, Path) else str(argument).split()
        return words

    def variables(self, **more):
        # Old versions of htslib download CRAM references unless REF_PATH is set.
        return {**os.environ, "REF_PATH": str(self.folder), **self.environment, **more}

    def __call__(self, *arguments, stdin=b"", status=0, **variables):
        """`stdin` goes through a pipe. The result has `stdout` as bytes and `stderr` as text.

        The exit status must be `status`, unless that is None.
        """
        command = self.command(*arguments)
        result = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env=self.variables(**variables),
            timeout=HANG_SECONDS,
            check=False,
        )
        result.stderr = result.stderr.decode(errors="replace")
        assert status in (None, result.returncode), f"{shlex.join(command)}\n{result.stderr}"
        return result

    def text(self, *arguments, **options):
        return self(*arguments, **options).stdout.decode()

    def lines(self, *arguments, **options):
        return self.text(*arguments, **options).splitlines()

    def peak_megabytes(self, *arguments):
        # A child's peak starts at its parent's, so a small parent comes between.
        measure = (
            "import os, sys; _, status, used = os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)"
            "; print(used.ru_maxrss); sys.exit(status > 0)"
        )
        command = [sys.executable, "-c", measure, *self.command(*arguments)]
        printed = subprocess.check_output(command, cwd=self.folder, env=self.variables())
        return int(printed.split()[-1]) / 1024

    def fails(self, *arguments, status=1, **options):
        """Returns the one line of the message, having checked that no file was left."""
        before = set(self.folder.rglob("*"))
        message = self(*arguments, status=status, **options).stderr
        assert message.startswith("bamsift"), message
        assert message.count("\n") == 1, message
        assert set(self.folder.rglob("*")) == before
        return message


def read_table(path):
    """A dict for each row of a tab-separated file with a header."""
    header, *rows = (line.split("\t") for line in path.read_text().splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def read_summary(path):
    return {row["metric"]: row["value"] for row in read_table(path)}
