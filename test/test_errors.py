"""Error counts, their tags, and the rules that they decide."""

import dataclasses
import struct
from fractions import Fraction

import pytest

from helpers import aligned_read, parse_cigar, read_bam, read_table, write_sample
from helpers.definitions import SOURCES, count_errors

ERROR_TAGS = ("ym", "yi", "yd", "yc", "yp")


def wanted_tags(counts):
    identity = counts.identity
    single = None if identity is None else struct.unpack("f", struct.pack("f", identity))[0]
    return (counts.mismatches, counts.inserted, counts.deleted, counts.clipped, single)


def without_error_tags(record):
    tags = {name: tag for name, tag in record.tags.items() if name not in ERROR_TAGS}
    return dataclasses.replace(record, tags=tags), list(tags)


@pytest.mark.parametrize(
    ("options", "sources", "clips"),
    [
        ("--reference", SOURCES, "SH"),
        ("", SOURCES[1:], "SH"),
        ("--ignore-hard-clips --mismatches-from reference --reference", ["reference"], "S"),
        ("--mismatches-from md --reference", ["md"], "SH"),
        ("--mismatches-from nm", ["nm"], "SH"),
        ("--mismatches-from cigar", ["cigar"], "SH"),
    ],
)
def test_error_tags(bamsift, sample, options, sources, clips):
    fasta = sample.fasta if options.endswith("--reference") else ""
    output = read_bam(bamsift("filter --tag-errors", options, fasta, sample.path).stdout)
    for record, got in zip(sample.records, output.records, strict=True):
        wanted = (None,) * len(ERROR_TAGS)
        if record.aligned:
            bases = sample.reference_of(record)
            wanted = wanted_tags(count_errors(record, len(bases), bases, sources, clips))
        assert tuple(map(got.tag, ERROR_TAGS)) == wanted, record
        assert without_error_tags(got) == without_error_tags(record)


def test_errors_equal_the_nm_of_calmd(bamsift, samtools, sample, tmp_path):
    samtools("sort -o sorted.bam", sample.path)
    marked = read_bam(samtools("calmd -b sorted.bam", sample.fasta).stdout).records
    bamsift("filter --per-read reads.tsv -o /dev/null sorted.bam --reference", sample.fasta)
    # Past a contig's end calmd stops counting gaps too.
    pairs = [
        (int(row["errors"]), record.tag("NM"))
        for row, record in zip(read_table(tmp_path / "reads.tsv"), marked, strict=True)
        if record.aligned and record.seq and record.end <= len(sample.reference_of(record))
    ]
    assert len(pairs) > 2000
    assert [ours for ours, _ in pairs] == [theirs for _, theirs in pairs]


@pytest.mark.parametrize(
    ("rule", "passes"),
    [
        ("--max-errors 0", lambda counts: counts.errors == 0),
        ("--max-errors 5", lambda counts: counts.errors <= 5),
        ("--min-identity 0.9", lambda counts: counts.identity >= Fraction(9, 10)),
        ("--min-identity 93.75%", lambda counts: counts.identity >= Fraction(15, 16)),
    ],
)
def test_error_rules(bamsift, sample, rule, passes):
    wanted = []
    for record in (record for record in sample.records if record.aligned):
        bases = sample.reference_of(record)
        counts = count_errors(record, len(bases), bases)
        if counts.source is None or passes(counts):
            wanted.append(record)
    output = bamsift("filter", rule, "--reference", sample.fasta, sample.path).stdout
    assert read_bam(output).records == wanted


def test_identity_is_compared_exactly(bamsift, genome, tmp_path):
    # 0.57 * 100 is below 57 in floating point, and 0.07 * 100 above 7.
    cigars = ["57=43X", "56=44X", "7=93X", "6=94X"]
    write_sample(tmp_path, genome, [aligned_read(c, genome, 4, 99, parse_cigar(c)) for c in cigars])
    for limit, n_kept in (("0.57", 1), ("0.07", 3), ("0.070000001", 2)):
        output = read_bam(bamsift("filter in.bam --min-identity", limit).stdout)
        assert [record.name for record in output.records] == cigars[:n_kept]


def test_a_rule_stops_at_unknown_mismatches(bamsift, sample):
    assert "--reference" in bamsift.fails("filter --max-errors 3 -o out.bam", sample.path)
