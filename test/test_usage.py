"""Wrong usage gives one line and status 2, before any file is touched."""

import re

import pytest


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("frobnicate", "unknown command"),
        ("filter --frobnicate", "--frobnicate"),
        ("filter -q", "needs a value"),
        ("filter -q -1", "whole number"),
        ("filter -F SIDEWAYS", "-F SIDEWAYS"),
        ("filter --rescore=yes", "takes no value"),
        ("filter --min-identity 85", "85%"),
        ("filter --max-edits 0.1 -T ref.fa", "percentage"),
        ("filter --max-edits 5", "--reference"),
        ("filter --rescore", "--reference"),
        ("filter --mismatches-from reference", "--reference"),
        ("filter --count-clips", "--max-edits"),
        ("filter --scoring 64,4,6,1", "63"),
        ("filter --scoring 1,128,6,1", "127"),
        ("filter --scoring 1,-4,6,1", "without signs"),
        ("filter --sort sideways", "coordinate"),
        ("filter --level 10", "0 to 9"),
        ("filter --device tpu", "gpu:N"),
        ("filter --write-index", "-o"),
        ("filter --write-index -o out.sam", "SAM"),
        ("filter -m 768M", "--memory"),
        ("flagstat a.bam b.bam", "one input"),
        ("qc in.bam", "-o PREFIX"),
        ("flagstat -O xml", "json"),
    ],
)
def test_wrong_usage(bamsift, arguments, hint):
    assert hint in bamsift.fails(arguments, status=2)


def test_no_command_shows_the_commands(bamsift):
    overview = bamsift(status=2).stderr
    assert overview == bamsift.text("--help")
    assert {"filter", "qc", "flagstat"} <= set(overview.split())


def test_version_is_the_last_word_of_the_first_line(bamsift):
    assert re.fullmatch(r"bamsift \d+\.\d+\.\d+", bamsift.lines("version")[0])
