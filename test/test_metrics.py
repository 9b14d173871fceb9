"""Our own metrics and histograms, and the gates on them, against plain sums."""

import json
import math
import statistics
from collections import Counter

import pytest

from helpers import Bam, Record, read_summary, read_table
from helpers.definitions import count_errors, gap_openings
from helpers.paired import GROUPS, covered_positions, in_order, paired_bam


def n50(lengths):
    so_far = 0
    for length in sorted(lengths, reverse=True):
        so_far += length
        if 2 * so_far >= sum(lengths):
            return length
    return None


def plain_metrics(sample, records):
    reads = [r for r in records if not r.flag & 0x900]
    lengths = [len(r.seq) for r in reads if r.seq]
    qualities = b"".join(r.qual for r in reads)
    inserts = [r.tlen for r in reads if r.flag & 0xF == 3 and r.tlen > 0]
    piled = [r for r in records if r.aligned and not r.flag & 0x704]
    depths = Counter(p for r in piled for p in covered_positions(r))
    ends = list(map(len, sample.genome.values()))
    depths = [depth for (contig, position), depth in depths.items() if position < ends[contig]]
    counts = [(r, errors_of(sample, r)) for r in reads if r.aligned]
    known = [(r, c) for r, c in counts if c.source]
    matches, mismatches = (sum(getattr(c, n) for _, c in known) for n in ("matches", "mismatches"))
    errors, gaps = sum(c.errors for _, c in known), sum(gap_openings(r) for r, _ in known)
    return {
        "duplicate_rate": statistics.fmean(bool(r.flag & 0x400) for r in reads),
        "min_length": min(lengths),
        "mean_length": statistics.fmean(lengths),
        "max_length": max(lengths),
        "length_n50": n50(lengths),
        "gc_fraction": sum(r.seq.count(base) for r in reads for base in "GC") / sum(lengths),
        "reads_without_qualities": sum(not r.qual for r in reads),
        "mean_quality": statistics.fmean(qualities),
        "mean_quality_by_error": -10
        * math.log10(statistics.fmean(0.1 ** (q / 10) for q in qualities)),
        "q20_fraction": statistics.fmean(q >= 20 for q in qualities),
        "q30_fraction": statistics.fmean(q >= 30 for q in qualities),
        "mean_insert_size": statistics.fmean(inserts),
        "median_insert_size": statistics.median_low(inserts),
        "mismatch_rate": mismatches / (matches + errors),
        "error_rate": errors / (matches + errors),
        "gap_compressed_identity": matches / (matches + mismatches + gaps),
        "mean_depth": sum(depths) / sum(ends),
        **{f"fraction_at_{n}x": sum(d >= n for d in depths) / sum(ends) for n in (1, 10, 20, 30)},
    }


def errors_of(sample, record):
    bases = sample.reference_of(record)
    return count_errors(record, len(bases), bases)


def run_qc(bamsift, sample, bam, tmp_path):
    bam.write(tmp_path / "in.bam")
    bamsift("qc --batch-size 100K -o qc in.bam --reference", sample.fasta)
    return read_summary(tmp_path / "qc.summary.tsv"), json.loads((tmp_path / "qc.json").read_text())


def assert_metrics(wanted, summary, described, prefix=""):
    assert {name: described[name] for name in wanted} == pytest.approx(wanted, rel=1e-6)
    assert {n: float(summary[prefix + n]) for n in wanted} == pytest.approx(wanted, rel=1e-5)


def test_metrics_and_histograms(bamsift, sample, tmp_path):
    records = in_order(sample.records)
    summary, report = run_qc(bamsift, sample, Bam(sample.bam.contigs, records), tmp_path)
    assert (report["format"], report["format_version"]) == ("bamsift-qc", 1)
    assert_metrics(plain_metrics(sample, records), summary, report["metrics"])
    counts = [errors_of(sample, r) for r in records if r.aligned and not r.flag & 0x900]
    fields = {"errors": "errors", "mismatches": "mismatches", "identity": "identity"}
    fields |= {f"{name}_bases": name for name in ("inserted", "deleted", "clipped")}
    for name, field in fields.items():
        bins = report["histograms"][name]
        values = [float(getattr(c, field)) for c in counts if getattr(c, field) is not None]
        found = Counter(max(start for start, _ in bins if start <= value) for value in values)
        assert sorted(map(list, found.items())) == bins, name


def test_each_read_group_is_described(bamsift, sample, genome, tmp_path):
    bam = paired_bam(genome)
    summary, report = run_qc(bamsift, sample, bam, tmp_path)
    assert [group["id"] for group in report["read_groups"]] == list(GROUPS)
    for group in report["read_groups"]:
        own = [r for r in bam.records if r.tags.get("RG") == ("Z", group["id"])]
        wanted = plain_metrics(sample, own)
        assert_metrics(wanted, summary, group["metrics"], f"read_group:{group['id']}:")


@pytest.mark.parametrize(("program", "rate"), [("bwa", "NA"), ("MarkDuplicates", "0")])
def test_no_duplicates_counts_only_once_they_were_looked_for(bamsift, tmp_path, program, rate):
    Bam({}, [Record("r", 4, seq="A")], f"@PG\tID:{program}\n").write(tmp_path / "in.bam")
    bamsift("qc -o qc in.bam")
    summary = read_summary(tmp_path / "qc.summary.tsv")
    assert (summary["duplicate_rate"], summary["mean_quality"]) == (rate, "NA")


@pytest.fixture
def seven_of_ten(tmp_path):
    tags = {"RG": ("Z", "a>b")}
    records = [Record("r", 4 * (i > 6), 0, 5, 9, [(1, "M")], "A", tags=tags) for i in range(10)]
    Bam({"c": 9}, records, "@SQ\tSN:c\tLN:9\n@RG\tID:a>b\n").write(tmp_path / "in.bam")


@pytest.mark.parametrize(
    ("gate", "verdict"),
    [
        ("mapped_fraction>=0.7", "pass"),
        ("mapped_fraction<=70%", "pass"),
        ("mapped_fraction>0.7", "fail"),
        ("input.reads==1e1", "pass"),
        ("reads!=10", "fail"),
        ("read_group:a>b:mapped_reads<8", "pass"),
        ("read_group:absent:reads>=0", "fail"),
        ("mean_quality!=1", "fail"),
    ],
)
def test_gates(bamsift, seven_of_ten, tmp_path, gate, verdict):
    result = bamsift("qc -o qc in.bam --gate", gate, status=3 * (verdict == "fail"))
    (row,) = read_table(tmp_path / "qc.gates.tsv")
    assert (row["metric"] + row["comparison"] + row["limit"], row["verdict"]) == (gate, verdict)
    assert (gate in result.stderr) == (verdict == "fail")


def test_a_failed_gate_still_writes_everything(bamsift, samtools, seven_of_ten, tmp_path):
    command = "filter -F 4 -o out.bam in.bam --gate input.reads==10 --gate output.reads==10"
    bamsift(command, status=3)
    assert samtools.text("view -c out.bam") == "7\n"
    bamsift(command, "--qc qc --gate-status 0")
    found = [(row["value"], row["verdict"]) for row in read_table(tmp_path / "qc.gates.tsv")]
    assert found == [("10", "pass"), ("7", "fail")]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("qc -o qc --gate maped_fraction>0.9", "no metric maped_fraction"),
        ("qc -o qc --gate reads", "expected a metric"),
        ("qc -o qc --gate reads>many", "expected a metric"),
        ("qc -o qc --gate output.reads>1", "no metric output.reads"),
        ("filter -o out.bam --gate reads>1", "input.reads or output.reads"),
    ],
)
def test_a_mistyped_gate_is_refused_before_the_run(bamsift, command, cause):
    assert cause in bamsift.fails(command, "absent.bam", status=2)
