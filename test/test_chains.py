"""The manual's single commands give the records of the chains that they replace."""

import json
import random
import re
import shutil
from itertools import groupby
from pathlib import Path

import pytest

from helpers import Bam, Program, read_bam

MANUAL = Path(__file__).parent.parent / "man" / "bamsift-filter.1"


def example(output):
    """The arguments of the manual's command that writes this file."""
    lines = MANUAL.read_text().replace("\\e\n", "").splitlines()
    (line,) = (line for line in lines if f"-o {output}" in line)
    return line.removeprefix("bamsift")


@pytest.fixture
def reads(built, tmp_path):
    """Simulated pairs in in.bam, some of them spoilt."""
    built("bamsift-simulate")("--reads 8k --sorted --reference ref.fa -o in.bam")
    bam = read_bam(tmp_path / "in.bam")
    for record in bam.records:
        luck = random.Random(record.name).random()
        if luck < 0.03:
            record.flag ^= 0x30
        elif luck < 0.06:
            record.flag ^= 0x10 if record.flag & 0x40 else 0x20
        elif luck < 0.09:
            record.tlen *= 6
        elif luck < 0.4 and record.flag & 0x40 and record.aligned:
            record.tags.pop("MD")
            record.tags["NM"] = ("C", record.tag("NM") + int(luck * 1000) % 12)
    bam.write(tmp_path / "in.bam")
    return bam


def by_name(records):
    return sorted(records, key=lambda r: (r.name, r.flag))


def test_chip_seq(bamsift, samtools, reads, tmp_path):
    path = shutil.which("bamtools")
    assert path, "this test needs bamtools on the path"
    # The ends are listed too, since a clip that overhangs a contig is no clip for bamsift.
    (tmp_path / "blacklist.bed").write_text(
        "".join(
            f"{name}\t{at}\t{at + 300}\n"
            for name, size in reads.contigs.items()
            for at in (0, 3000, size - 300)
        )
    )
    bamsift(example("chip.bam"))

    samtools("view -b -f 1 -F 0xd0c -q 1 -o flagged.bam in.bam")
    samtools("view -b -L blacklist.bed -o /dev/null -U allowed.bam flagged.bam")
    filters = {
        "low": ("insertSize", ">=-2000"),
        "high": ("insertSize", "<=2000"),
        "close": ("tag", "NM:<=4"),
        "clipped": ("cigar", "*S*"),
    }
    script = {
        "filters": [{"id": name, key: value} for name, (key, value) in filters.items()],
        "rule": "low & high & close & !clipped",
    }
    (tmp_path / "script.json").write_text(json.dumps(script))
    Program(Path(path), tmp_path, {})("filter -in allowed.bam -out strict.bam -script script.json")
    named = read_bam(samtools("sort -n strict.bam").stdout)
    paired = []
    for _, group in groupby(named.records, key=lambda r: r.name):
        mates = sorted(group, key=lambda r: r.flag & 0x10)
        if (
            [r.flag & 0x10 for r in mates] == [0, 0x10]
            and mates[0].contig == mates[1].contig
            and mates[0].position <= mates[1].position
        ):
            paired += mates
    Bam(named.contigs, paired, named.text).write(tmp_path / "paired.bam")
    wanted = read_bam(samtools("sort paired.bam").stdout).records

    got = read_bam(tmp_path / "chip.bam").records
    assert by_name(got) == by_name(wanted)
    assert [r.position for r in got] == [r.position for r in wanted]
    assert 1000 < len(got) < len(named.records)
    assert int(samtools.text("view -c chip.bam chr2")) == sum(r.contig == 1 for r in wanted)


def test_metagenomic_identity(bamsift, samtools, reads, tmp_path):
    """The usual filters take identity from NM and the CIGAR of samtools' output."""
    bamsift(example("close.bam"))
    wanted = []
    for line in samtools.lines("view -F 4 in.bam"):
        cigar, edits = line.split("\t")[5], int(re.search(r"\tNM:i:(\d+)", line)[1])
        columns, aligned, whole = (
            sum(map(int, re.findall(rf"(\d+)[{ops}]", cigar))) for ops in ("MID", "MI", "MISH")
        )
        if 100 * edits <= 5 * columns and 100 * aligned >= 80 * whole and aligned >= 50:
            wanted.append(line)
    assert samtools.lines("view close.bam") == wanted
    assert len(read_bam(tmp_path / "far.bam").records) == len(reads.records) - len(wanted) > 100
