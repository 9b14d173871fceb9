"""The benchmark's inputs are what they claim to be, and its checks notice a wrong answer."""

import sys
from pathlib import Path

import pytest

from helpers import Program, read_bam, read_table

RUN = Path(__file__).parent.parent / "bench" / "run"


@pytest.fixture
def bench(tool, tmp_path):
    variables = {**tool("bamsift").environment, "PYTHONDONTWRITEBYTECODE": "1"}
    python = Program(Path(sys.executable), tmp_path, variables)
    common = "--reads 2k --repeat 1 --devices cpu --peers samtools --tsv out.tsv"
    return lambda *arguments, status=0: python(RUN, common, *arguments, status=status)


def test_every_setting_agrees_with_samtools(bench, tmp_path):
    bench("--settings . --sizes 1k --jobs ^sort$ --varied-jobs ^view-b$")
    rows = read_table(tmp_path / "out.tsv")
    assert {row["verdict"] for row in rows} == {"agree"}
    assert {"format=cram", "source=pipe", "reads=rna", "size=1k"} < {r["setting"] for r in rows}


def test_a_lost_record_is_noticed(bench, bamsift, tmp_path):
    lossy = tmp_path / "lossy"
    lossy.write_text(f'#!/bin/sh\nexec "{bamsift.path}" "$@" -q 1\n')
    lossy.chmod(0o755)
    bench("--jobs ^(count|view-b|view-sam-file)$ --program", f"bamsift={lossy}", status=1)
    verdicts = [row["verdict"] for row in read_table(tmp_path / "out.tsv")]
    assert len(verdicts) == 6
    assert all(verdict.startswith("DIFFERS") for verdict in verdicts)


@pytest.mark.parametrize(("profile", "reads"), [("rna", 2000), ("hifi", 20)])
def test_simulated_and_repeated_reads_match_their_reference(
    built, samtools, tmp_path, profile, reads
):
    built("bamsift-simulate")("--reference a.fa -o a.bam --profile", profile, "--reads", reads)
    built("bamsift-repeat")("a.bam --bases 1M --sorted --from a.fa --reference b.fa -o b.bam")
    samtools("index b.bam")
    for name in "ab":
        assert samtools(f"calmd -u {name}.bam {name}.fa").stderr == ""
    once, repeated = (read_bam(tmp_path / f"{name}.bam").records for name in "ab")
    copies = len(repeated) / len(once)
    assert copies >= 3
    assert len({r.name for r in repeated}) == copies * len({r.name for r in once})
