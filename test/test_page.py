"""The HTML report, as headless Chromium shows it."""

import re
from collections import Counter
from pathlib import Path

import pytest

from helpers import read_bam
from helpers.browser import open_page

CHARTS = ["quality", "mapq", "insert_size", "length", "identity", "errors", "gc_percent", "depth"]
MARKUP = "<img src=x onerror=console.log(1)>&amp;<!--<script>\"'"


@pytest.fixture
def show(tool, tmp_path):
    return lambda name: open_page(tool("chromium-headless-shell"), tmp_path / name)


@pytest.fixture
def simulate(built, tmp_path):
    def run(options):
        built("bamsift-simulate")("--sorted --reference ref.fa -o in.bam", options)
        return primaries(tmp_path / "in.bam")

    return run


def primaries(path):
    return [record for record in read_bam(path.read_bytes()).records if not record.flag & 0x900]


def bars(chart, side=""):
    """From the hover texts: the count for each range of whole numbers."""
    counts = {}
    for place, *values in chart["tips"]:
        ends = [int(n) for n in re.findall(r"\d+", place.replace(",", ""))]
        for value in values:
            if found := re.match(rf"{side}([\d,]+) ", value):
                counts[range(ends[0], ends[-1] + 1)] = int(found[1].replace(",", ""))
    return counts


def check_bars(chart, values, side=""):
    counts, shown = Counter(values), bars(chart, side)
    assert shown == {span: sum(counts[value] for value in span) for span in shown}
    hidden = len(values) - sum(shown.values())
    assert f"{hidden:,} (" in chart["note"] if hidden else shown


def test_short_reads_before_and_after(bamsift, simulate, show, tmp_path):
    before = simulate("--reads 4000")
    bamsift(
        "filter -q 30 --max-errors 1 --qc-input raw --qc kept -o out.bam in.bam",
        "--gate input.reads>=4000 --gate output.reads>=4000",
        status=3,
    )
    after, page = primaries(tmp_path / "out.bam"), show("kept.html")
    assert list(page["charts"])[:9] == [*CHARTS, "contigs"]
    assert all(all(chart["labels"]) and chart["tips"] for chart in page["charts"].values())
    assert page["tiles"]["tile-reads"] == [f"{len(after):,}", "4,000 before"]
    assert page["tables"]["gates"] == [
        ["output.reads >= 4000", str(len(after)), "fail"],
        ["input.reads >= 4000", "4000", "pass"],
    ]
    assert page["text"].index("1 of 2 failed") < page["text"].index("Quality per cycle")
    for side, reads in (("before: ", before), ("after: ", after)):
        mapq = [read.mapq for read in reads if not read.flag & 0x604]
        check_bars(page["charts"]["mapq"], mapq, side)
        first = [read.qual[-1 if read.flag & 0x10 else 0] for read in reads if read.flag & 0x40]
        assert (
            f"read 1, {side}{sum(first) / len(first):.1f}" in page["charts"]["quality"]["tips"][0]
        )
    low = sum(record.mapq < 30 for record in read_bam((tmp_path / "in.bam").read_bytes()).records)
    assert {row[0]: row[1] for row in page["tables"]["rejects"]}["mapq"] == f"{low:,}"
    assert show("raw.html")["charts"] == page["charts"]


def test_long_reads(bamsift, simulate, show):
    reads = simulate("--profile long --reads 300")
    bamsift("qc -o long in.bam")
    page = show("long.html")
    assert set(CHARTS) - set(page["charts"]) == {"insert_size"}
    check_bars(page["charts"]["length"], [len(read.seq) for read in reads])
    assert "before" not in page["text"]


def test_fastq(bamsift, show, tmp_path):
    reads = ["ACGT" * 5 + "AGATCGGAAGAGC", "GGCC" * 100, "GGCC" * 100, "AC"]
    text = "".join(f"@r{i}\n{read}\n+\n{'5' * len(read)}\n" for i, read in enumerate(reads))
    (tmp_path / "in.fq").write_text(text)
    bamsift("filter --min-length 3 --qc-input raw --qc kept -o out.fq in.fq")
    page = show("kept.html")
    assert list(page["charts"]) == [
        "quality",
        "length",
        "gc_percent",
        "bases-first",
        "adapters-first",
    ]
    assert page["tiles"]["tile-adapter_fraction"] == ["33.33%", "25.00% before"]
    assert "tile-mapped_fraction" not in page["tiles"]
    assert page["charts"]["quality"]["tips"][-1] == [
        "Cycles 385 to 416",
        "before: 20.0",
        "after: 20.0",
    ]
    assert page["tables"]["rejects"] == [["length", "1", "25%", ""]]


def test_libraries(bamsift, show):
    sam = "@SQ\tSN:c\tLN:99\n@RG\tID:1\tLB:one\n@RG\tID:2\tLB:two\n"
    for i, group in enumerate("11112"):
        sam += f"r{i}\t0\tc\t1\t60\t4M\t*\t0\t0\tACGT\tIIII\tRG:Z:{group}\n"
    bamsift("filter --mark-duplicates --qc marked -o out.bam", stdin=sam.encode())
    assert show("marked.html")["tables"]["libraries"] == [["one", "75.0%"], ["two", "0.0%"]]


def test_depth_past_the_last_bin(bamsift, show):
    lines = [f"r\t0\tc\t{start}\t60\t10M\t*\t0\t0\t{'A' * 10}\t*\n" for start in (1, 6)]
    bamsift("qc -o deep", stdin=("@SQ\tSN:c\tLN:99\n" + lines[0] * 999 + lines[1] * 9).encode())
    tips = show("deep.html")["charts"]["depth"]["tips"]
    assert [place for place, _ in tips] == [
        "Depth: 8 to 15",
        "Depth: 992 to 999",
        "Depth: over 1,000",
    ]
    assert {value for _, value in tips} == {"5 positions (33.33%)"}


def test_unsorted_input_with_every_kind_of_record(bamsift, sample, show):
    bamsift("qc -o mixed", sample.path)
    page = show("mixed.html")
    assert "depth" not in page["charts"]
    assert "not sorted by coordinate" in page["text"]
    ids = {record.contig for record in sample.records if record.aligned}
    used = [name for i, name in enumerate(sample.genome) if i in ids]
    assert [tip[0] for tip in page["charts"]["contigs"]["tips"]] == used


def test_empty_input(bamsift, show):
    bamsift("filter --qc empty -o out.bam", stdin=b"@HD\tVN:1.6\n")
    page = show("empty.html")
    assert "The input has no records." in page["text"]
    assert not page["charts"]


def test_markup_stays_text(bamsift, show):
    group = "</script>" + MARKUP + "\u00e9"
    sam = f"@RG\tID:{group}\nr\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\tIIII\tRG:Z:{group}\n"
    bamsift(
        "qc -o", Path(MARKUP), "--gate", Path(f"read_group:{group}:reads>0"), stdin=sam.encode()
    )
    page = show(MARKUP + ".html")
    assert page["title"].startswith(MARKUP)
    assert page["tables"]["read_groups"][0][:2] == [group, "1"]
    assert group in page["tables"]["gates"][0][0]
    assert not {"img", "script"} & set(page["tags"])


def test_many_long_names_keep_the_page_small(bamsift, show):
    names = [f"{i}" + "<\u00e9"[i % 2] * 300 for i in range(1200)]
    sam = "".join(f"@SQ\tSN:{name}\tLN:99\n@RG\tID:{name}\n" for name in names)
    for name in names:
        sam += f"r\t0\t{name}\t1\t60\t4M\t*\t0\t0\tACGT\tIIII\tNM:i:1\tRG:Z:{name}\n"
    bamsift("filter --qc-input raw --qc many -o out.bam", stdin=sam.encode())
    page = show("many.html")
    assert "The first 100 contigs" in page["charts"]["contigs"]["note"]
    assert page["charts"]["contigs"]["tips"][1][0] == "1" + "\u00e9" * 39 + "\u2026"
    assert "The first 100 read groups" in page["text"]
