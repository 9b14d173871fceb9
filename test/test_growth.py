"""Very deep reads, many read groups and many contigs: right answers in bounded memory."""

import re

import pytest

from helpers import Bam, Record, bgzf, read_bam, read_summary

EVERYTHING = "filter in.bam --mark-duplicates --pairs both --sort coordinate --write-index "
EVERYTHING += "--qc qc -u -o out.bam"


@pytest.fixture
def run_within(bamsift, sanitized):
    def run(megabytes, command):
        assert bamsift.peak_megabytes(command, "--device cpu -@ 0") < megabytes or sanitized

    return run


def read(contig=0, **tags):
    return Record("NAMENAME", 0, contig, 5, 60, [(20, "M")], "ACGT" * 5, b"\x20" * 20, tags=tags)


def test_great_depth_at_one_place(run_within, tmp_path):
    depth, before, after = 400000, *read().encode().split(b"NAMENAME")
    body = b"".join(b"%s%08d%s" % (before, i, after) for i in range(depth))
    (tmp_path / "in.bam").write_bytes(bgzf(Bam({"a": 100}, []).encode() + body, level=0))
    run_within(60, "qc -o qc in.bam")
    covered, _, mean_depth = (tmp_path / "qc.coverage.tsv").read_text().split()[-5:-2]
    assert (int(covered), float(mean_depth)) == (20, depth * 20 / 100)
    run_within(80, EVERYTHING + " --memory 60M")
    assert f"{depth - 1} + 0 duplicates" in (tmp_path / "qc.flagstat").read_text()
    run_within(25, "filter in.bam --mark-duplicates -F 0x400 -o out.bam --memory 25M")
    assert len(read_bam(tmp_path / "out.bam").records) == 1


def test_ten_thousand_read_groups(bamsift, run_within, tmp_path):
    groups = [f"g{i}" for i in range(10000)]
    text = "@SQ\tSN:a\tLN:100\n" + "".join(f"@RG\tID:{group}\tLB:{group}\n" for group in groups)
    records = [read(RG=("Z", group)) for group in groups]
    for record, group in zip(records, groups, strict=True):
        record.name = group
    Bam({"a": 100}, records, text).write(tmp_path / "in.bam")
    run_within(600, EVERYTHING)
    summary = read_summary(tmp_path / "qc.summary.tsv")
    counts = [value for name, value in summary.items() if name.endswith(":reads")]
    assert counts.count("1") >= len(groups)
    assert "\n0 + 0 duplicates" in (tmp_path / "qc.flagstat").read_text()
    assert len(bamsift.lines("view -h --no-PG -r g77 in.bam")) == 3


def test_a_hundred_thousand_read_groups_are_merged_and_selected(bamsift, tmp_path):
    groups = [f"g{i}" for i in range(100000)]
    for sample in "ab":
        text = "".join(f"@RG\tID:{group}\tSM:{sample}\n@CO\t{group}\n" for group in groups)
        text += "".join(f"r\t4\t*\t0\t0\t*\t*\t0\t0\t*\t*\tRG:Z:{group}\n" for group in groups)
        (tmp_path / f"{sample}.sam").write_text(text)
    wanted = groups + [f"{group}-2" for group in groups]
    bamsift("filter --no-PG a.sam b.sam -o both.sam")
    merged = (tmp_path / "both.sam").read_text()
    assert re.findall(r"\tID:(\S+)", merged) == re.findall(r"RG:Z:(\S+)", merged) == wanted
    assert re.findall(r"@CO\t(\S+)", merged) == groups
    (tmp_path / "list").write_text("\n".join(wanted[1::2]))
    for option, kept in (("-R list", wanted[1::2]), ("-R ^list", wanted[::2])):
        found = bamsift.text("view -h --no-PG both.sam", option)
        assert re.findall(r"\tID:(\S+)", found) == re.findall(r"RG:Z:(\S+)", found) == kept


def test_a_million_contigs(run_within, tmp_path):
    count = 1000000
    used = range(7, count, 997)
    contigs = {f"c{i}": 100 for i in range(count)}
    Bam(contigs, [read(i) for i in used], "@CO\tnone listed\n").write(tmp_path / "in.bam")
    run_within(600, "qc -o qc in.bam")
    rows = (tmp_path / "qc.idxstats").read_text().splitlines()
    assert len(rows) == count + 1
    assert [row for row in rows if not row.endswith("\t0\t0")] == [f"c{i}\t100\t1\t0" for i in used]
