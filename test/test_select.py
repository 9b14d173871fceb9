"""Selection by flags and MAPQ, order, index and flagstat: all as samtools has them."""

import gzip
import json

import pytest

from helpers import Bam, Record, read_bam


@pytest.mark.parametrize(
    "rules",
    ["", "-q 20 -F 0x904", "-f 0x41 -F 16 -F 0x400 -q 5", "-f UNMAP", "-q 255", "-f 4 -F 4"],
)
def test_selection_equals_samtools(bamsift, samtools, sample, rules):
    wanted = read_bam(samtools("view -b --no-PG", rules, sample.path).stdout)
    result = bamsift("filter --no-PG", sample.path, rules)
    assert read_bam(result.stdout) == wanted
    assert f"read {len(sample.records)} records, kept {len(wanted.records)}" in result.stderr


@pytest.mark.parametrize("options", ["", "--batch-size 20K -@ 2"])
def test_order_equals_samtools(bamsift, samtools, sample, options):
    wanted = read_bam(samtools("sort --no-PG", sample.path).stdout)
    got = read_bam(bamsift("filter --no-PG --sort coordinate", options, sample.path).stdout)
    assert got.records == wanted.records
    assert got.text.splitlines()[0] == "@HD\tVN:1.6\tSO:coordinate"
    assert got.text.splitlines()[1:] == wanted.text.splitlines()[1:]


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ("-o out.bam", "csi"),
        ("-o out.bam --index-format bai --batch-size 30K", "bai"),
        ("-o out.bam##idx##out.bam.bai -u", "bai"),
    ],
)
def test_index_equals_samtools(bamsift, samtools, sample, tmp_path, options, ending):
    bamsift("filter --sort coordinate --write-index", options, sample.path)
    samtools("index", "-c" if ending == "csi" else "-b", "out.bam wanted")
    decode = gzip.decompress if ending == "csi" else bytes
    got = (tmp_path / f"out.bam.{ending}").read_bytes()
    assert decode(got) == decode((tmp_path / "wanted").read_bytes())
    found = samtools("view -c out.bam chr1:8101-8101")
    assert found.stderr == ""
    assert int(found.stdout) == sum(
        r.contig == 0 and r.position <= 8100 < (r.end if r.aligned else r.position + 1)
        for r in sample.records
    )


def test_a_contig_too_long_for_bai_needs_csi(bamsift, samtools, tmp_path):
    places = [2**31 - 200, 5, 2**29]
    records = [Record(f"r{at}", 0, 0, at, 60, [(4, "M")], "ACGT") for at in places]
    Bam({"wheat": 2**31 - 1}, records).write(tmp_path / "in.bam")
    command = "filter --sort coordinate --write-index -o out.bam in.bam"
    assert "CSI" in bamsift.fails(command, "--index-format bai")
    bamsift(command)
    found = samtools.lines("view out.bam wheat:1000")
    assert [line.split()[0] for line in found] == [f"r{at}" for at in sorted(places)[1:]]


def test_unsorted_records_cannot_be_indexed(bamsift, sample):
    assert "order" in bamsift.fails("filter --write-index -o out.bam", sample.path)


@pytest.mark.parametrize("style", ["default", "tsv", "json"])
def test_flagstat_equals_samtools_for_every_flag(bamsift, samtools, tmp_path, style):
    records = [
        Record("r", flag, 0, 1, mapq, mate_contig=mate_contig)
        for flag in range(4096)
        for mapq, mate_contig in [(4, 0), (4, 1), (5, 1), (60, -1)][: 1 + flag % 7]
    ]
    Bam({"a": 9, "b": 9}, records).write(tmp_path / "in.bam")
    got = bamsift.text("flagstat in.bam -O", style)
    assert got == samtools.text("flagstat in.bam -O", style)
    if style == "json":
        assert sum(part["total"] for part in json.loads(got).values()) == len(records)
