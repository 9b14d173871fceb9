"""Depth on targets and in windows, against mosdepth and a plain count."""

import gzip
import random
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from helpers import Bam, Program, read_summary, read_table
from helpers.paired import covered_positions, paired_bam

THRESHOLDS = (1, 10, 20, 30)
TARGETS = [
    ("chr2", 900, 1000, "late, and first"),
    ("chr1", 0, 2500, "wide"),
    ("chr1", 700, 701, "within"),
    ("chr1", 2400, 3100, "across"),
    ("bare", 5, 50, "no reads"),
    ("chr2", 8990, 9100, "past the end"),
]


@pytest.fixture(scope="module")
def pairs(genome):
    return paired_bam(genome, 900)


@pytest.fixture(scope="module")
def depths(pairs):
    fragments, names = defaultdict(set), list(pairs.contigs)
    for read in (r for r in pairs.records if not r.flag & 0x704):
        fragments[read.name, 0 if read.flag & 2 else read.flag].update(covered_positions(read))
    return Counter((names[contig], at) for covered in fragments.values() for contig, at in covered)


def assert_row(row, depths):
    values = [depths[row["#contig"], at] for at in range(int(row["start"]), int(row["end"]))]
    assert float(row["mean_depth"]) == pytest.approx(sum(values) / len(values), abs=0.00501)
    for least in THRESHOLDS:
        share = sum(value >= least for value in values) / len(values)
        assert float(row[f"fraction_at_{least}x"]) == pytest.approx(share, abs=0.0000501)


@pytest.mark.parametrize("batch", ["1", "8M"])
def test_targets(bamsift, pairs, depths, tmp_path, batch):
    pairs.write(tmp_path / "in.bam")
    lines = ["track name=panel", *("\t".join(map(str, t)) for t in TARGETS), "absent\t1\t2", ""]
    (tmp_path / "panel.bed").write_text("\r\n".join(lines))
    bamsift("qc -o qc in.bam --targets panel.bed --gate target_mean_depth>1 --batch-size", batch)
    rows = read_table(tmp_path / "qc.depth.tsv")
    assert [(r["#contig"], int(r["start"]), int(r["end"]), r["name"]) for r in rows] == TARGETS
    for row in rows:
        assert_row(row, depths)
    inside = [depths[p] for p in {(t[0], at) for t in TARGETS for at in range(t[1], t[2])}]
    wanted = {
        "on_target_fraction": sum(inside) / depths.total(),
        "target_mean_depth": sum(inside) / len(inside),
        **{
            f"target_fraction_at_{n}x": sum(d >= n for d in inside) / len(inside)
            for n in THRESHOLDS
        },
    }
    summary = read_summary(tmp_path / "qc.summary.tsv")
    assert {name: float(summary[name]) for name in wanted} == pytest.approx(wanted, rel=1e-5)


def test_windows_of_records_being_sorted(bamsift, pairs, depths, tmp_path):
    shuffled = random.Random(1).sample(pairs.records, len(pairs.records))
    type(pairs)(pairs.contigs, shuffled).write(tmp_path / "in.bam")
    bamsift("filter --batch-size 5K --sort coordinate --qc qc --windows 777 -o out.bam in.bam")
    rows = read_table(tmp_path / "qc.depth.tsv")
    assert [(r["#contig"], int(r["start"]), int(r["end"])) for r in rows] == [
        (name, start, min(start + 777, length))
        for name, length in pairs.contigs.items()
        for start in range(0, length, 777)
    ]
    for row in (row for row in rows if row["#contig"] != "long"):
        assert_row(row, depths)


def test_windows_equal_mosdepth(built, bamsift, samtools, tmp_path):
    if not shutil.which("mosdepth"):
        pytest.skip("mosdepth is not installed")
    built("bamsift-simulate")("--reads 30k --sorted --level 1 --reference ref.fa -o in.bam")
    samtools("index in.bam")
    Program(Path(shutil.which("mosdepth")), tmp_path, {})("-n -b 100 -T 1,10,20,30 m in.bam")
    bamsift("qc -o qc --windows 100 in.bam")
    means, counts = (
        [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines(True)]
        for path in (tmp_path / "m.regions.bed.gz", tmp_path / "m.thresholds.bed.gz")
    )
    rows = read_table(tmp_path / "qc.depth.tsv")
    for row, mean, count in zip(rows, means, counts[1:], strict=True):
        size = int(row["end"]) - int(row["start"])
        assert float(row["mean_depth"]) == pytest.approx(float(mean[3]), abs=0.0101)
        found = [round(size * float(row[f"fraction_at_{n}x"])) for n in THRESHOLDS]
        assert found == list(map(int, count[4:]))


def test_refusals(bamsift, pairs, tmp_path):
    type(pairs)({"chr1": 2**30}, []).write(tmp_path / "in.bam")
    (tmp_path / "panel.bed").write_text("1\t5\t9\n")
    assert "but has chr1" in bamsift.fails("qc -o qc in.bam --targets panel.bed")
    assert "limit" in bamsift.fails("qc -o qc in.bam --windows 1")
    assert "-L" in bamsift.fails("filter -o out.bam in.bam --targets panel.bed", status=2)
    (tmp_path / "panel.bed").write_text("chr1\t5\t9\nchr1\t\t9\n")
    assert "line 2" in bamsift.fails("qc -o qc in.bam --targets panel.bed")


@pytest.mark.parametrize(
    "line",
    [
        '"a"\t"1"\t"2500"\t"x,y z"',
        "a\t1.0\t2500.0\tx,y z\t0",
        "a\t1 2500\tx,y z",
        "a\t 1 \t 2500\tx,y z",
        '"a","1","2500","x,y z"',
        'a; 1; 2500; "x,y z"',
        "Panel 7\nchrom\tstart\tend\n\tbp\tbp\na\t1\t2.5e3\t x,y z",
    ],
)
def test_targets_as_other_programs_save_them(bamsift, tmp_path, line):
    Bam({"a": 9000}, []).write(tmp_path / "one.bam")
    (tmp_path / "saved.bed").write_text(line + "\n")
    bamsift("qc -o qc --targets saved.bed one.bam")
    (row,) = read_table(tmp_path / "qc.depth.tsv")
    assert list(row.values())[:4] == ["a", "1", "2500", "x,y z"]


@pytest.mark.parametrize("line", ["a\t1\t2,500", "a 1 2,500", 'a,1,"2,500"', "a;1;2,500"])
def test_a_thousands_separator_is_not_taken_for_a_column(bamsift, tmp_path, line):
    Bam({"a": 9000}, []).write(tmp_path / "one.bam")
    (tmp_path / "saved.bed").write_text(line + "\n")
    assert "2,500 is not" in bamsift.fails("qc -o qc --targets saved.bed one.bam")


@pytest.mark.parametrize("line", ["a\t1\t2 500", "a\t1\t2 500\tx", "a\t2 500\t2 600"])
def test_a_space_within_a_number_is_not_taken_for_a_column(bamsift, tmp_path, line):
    Bam({"a": 9000}, []).write(tmp_path / "one.bam")
    (tmp_path / "saved.bed").write_text(line + "\n")
    assert "2 500 is not" in bamsift.fails("view -L saved.bed one.bam")
