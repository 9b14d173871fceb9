"""The man pages keep up with the program."""

import re
from pathlib import Path

import pytest

from helpers import read_summary

MANUALS = Path(__file__).parent.parent / "man"


@pytest.mark.parametrize(
    "command",
    ["filter", "qc", "view", "calmd", "flagstat", "stats", "idxstats", "coverage", "sort", "index"],
)
def test_the_manual_has_every_option(bamsift, command):
    pages = ["bamsift", f"bamsift-{command}"] + ["bamsift-view"] * (command == "filter")
    manual = "".join((MANUALS / f"{page}.1").read_text() for page in pages)
    options = set(re.findall(r"^  (?:-., |    )--([\w-]+)", bamsift.text(command, "--help"), re.M))
    assert "threads" in options
    assert options <= set(re.findall(r"Fl -([\w-]+)", manual))


def test_the_manual_defines_every_metric(bamsift, sample, tmp_path):
    bamsift("filter --qc qc -o /dev/null", sample.path)
    words = set((MANUALS / "bamsift-qc.1").read_text().split())
    assert set(read_summary(tmp_path / "qc.summary.tsv")) <= words
