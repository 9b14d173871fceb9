"""The summary and the per-read table, from the manual's definitions."""

import math
from collections import Counter
from fractions import Fraction

import pytest

from helpers import Bam, Record, read_bam, read_summary, read_table
from helpers.definitions import SOURCES, count_errors, gap_openings, rescore, within_edits

RULES = "-F 0x600 -q 20 --max-errors 25 --min-identity 0.85 --max-edits 10%"
REASONS = ("flags", "mapq", "errors", "identity", "edits")


def errors_of(sample, record, sources=SOURCES):
    bases = sample.reference_of(record)
    return count_errors(record, len(bases), bases, sources)


def verdict_under_rules(sample, record):
    if record.flag & 0x600:
        return "flags"
    if record.mapq < 20:
        return "mapq"
    if not record.aligned:
        return "errors"
    counts = errors_of(sample, record)
    if counts.source and counts.errors > 25:
        return "errors"
    if counts.source and counts.identity < Fraction("0.85"):
        return "identity"
    if record.seq and not within_edits(record, sample.reference_of(record), "10%"):
        return "edits"
    return "kept"


def summarise(sample, records, sources=SOURCES):
    reads = [r for r in records if not r.flag & 0x900]
    mapped = [r for r in reads if not r.flag & 4]
    aligned = [r for r in reads if r.aligned]
    mapqs = [r.mapq for r in mapped if r.mapq != 255]
    counts = [errors_of(sample, r, sources) for r in aligned]
    known = [c for c in counts if c.source]
    matches, errors = sum(c.matches for c in known), sum(c.errors for c in known)
    names = "cigar_m inserted deleted skipped soft_clipped hard_clipped cigar_equal cigar_x"
    ops = dict(zip(names.split(), "MIDNSH=X", strict=True))
    summary = {
        "records": len(records),
        "reads": len(reads),
        "bases": sum(len(r.seq) for r in reads),
        "mapped_reads": len(mapped),
        "mapped_fraction": len(mapped) / len(reads),
        "forward_reads": sum(not r.flag & 16 for r in mapped),
        "reverse_reads": sum(bool(r.flag & 16) for r in mapped),
        "mean_mapq": sum(mapqs) / len(mapqs),
        "mean_aligned_length": sum(r.total("MI=X") for r in aligned) / len(aligned),
        **{f"{name}_bases": sum(r.total(op) for r in aligned) for name, op in ops.items()},
        "clipped_bases": sum(c.clipped for c in counts),
        "gap_openings": sum(map(gap_openings, aligned)),
        "mismatches": sum(c.mismatches for c in known),
        "errors": errors,
        "identity": matches / (matches + errors),
        **{f"reads_counted_from_{s}": sum(c.source == s for c in counts) for s in SOURCES},
        "reads_with_unknown_mismatches": len(counts) - len(known),
    }
    return {k: f"{v:.6g}" if isinstance(v, float) else str(v) for k, v in summary.items()}


@pytest.mark.parametrize("with_reference", [True, False])
def test_qc(bamsift, samtools, sample, tmp_path, with_reference):
    bamsift("qc -o qc", sample.path, *(("--reference", sample.fasta) if with_reference else ()))
    wanted = summarise(sample, sample.records, SOURCES if with_reference else SOURCES[1:])
    assert wanted.items() <= read_summary(tmp_path / "qc.summary.tsv").items()
    assert (tmp_path / "qc.flagstat").read_text() == samtools.text("flagstat", sample.path)


def test_what_is_unknown_is_not_reported_as_zero(bamsift, tmp_path):
    Bam({"a": 99}, [Record("r", 0, 0, 5, 255, [(4, "M")], "ACGT")]).write(tmp_path / "in.bam")
    bamsift("qc -o qc in.bam")
    summary = read_summary(tmp_path / "qc.summary.tsv")
    assert {summary[name] for name in ("mean_mapq", "mismatches", "errors", "identity")} == {"NA"}
    assert summary["reads_with_unknown_mismatches"] == "1"


def test_filter_reports_the_records_written_and_the_first_rule_failed(
    bamsift, samtools, sample, tmp_path
):
    verdicts = [verdict_under_rules(sample, record) for record in sample.records]
    kept = [r for r, verdict in zip(sample.records, verdicts, strict=True) if verdict == "kept"]
    counts = Counter(verdicts)
    assert set(counts) == {"kept", *REASONS}
    result = bamsift("filter --qc qc -o out.bam", RULES, sample.path, "--reference", sample.fasta)
    assert read_bam(tmp_path / "out.bam").records == kept
    wanted = {
        **summarise(sample, kept),
        "input_records": str(len(verdicts)),
        **{f"rejected_by_{reason}": str(counts[reason]) for reason in REASONS},
        "kept_unchecked": str(sum(not record.seq for record in kept)),
    }
    assert wanted.items() <= read_summary(tmp_path / "qc.summary.tsv").items()
    assert (tmp_path / "qc.flagstat").read_text() == samtools.text("flagstat out.bam")
    commonest = max(REASONS, key=counts.get)
    assert f"{commonest} ({counts[commonest]})" in result.stderr.splitlines()[-1]


def per_read_row(sample, record):
    contig = list(sample.genome)[record.contig] if record.contig >= 0 else "*"
    row = {"name": record.name, "flag": record.flag, "contig": contig}
    row |= {"position": record.position + 1, "verdict": verdict_under_rules(sample, record)}
    counts = errors_of(sample, record) if record.aligned else None
    for name in ("mismatches", "inserted", "deleted", "clipped", "errors", "identity"):
        row[name] = getattr(counts, name, None)
    if row["identity"] is not None:
        row["identity"] = f"{math.floor(row['identity'] * 10**6) / 10**6:.6f}"
    row["score"] = row["gain"] = None
    if record.aligned and record.seq:
        row["score"], row["gain"] = rescore(record, sample.reference_of(record), band=5)
    return {name: "NA" if value is None else str(value) for name, value in row.items()}


def test_per_read_has_every_input_record_in_input_order(bamsift, sample, tmp_path):
    options = "--rescore --band 5 --per-read reads.tsv --sort coordinate --quiet -o out.bam"
    assert bamsift("filter", RULES, options, sample.path, "-T", sample.fasta).stderr == ""
    for record, row in zip(sample.records, read_table(tmp_path / "reads.tsv"), strict=True):
        assert per_read_row(sample, record).items() <= row.items()
