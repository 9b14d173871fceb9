"""Converted bases are matches in counts, edit distances and scores, against textbook matrices."""

import random
from dataclasses import replace

import pytest

from helpers import parse_cigar, read_bam, write_sample
from helpers.definitions import columns, end_clips, window
from helpers.reads import aligned_read, describe_differences, random_cigar

# The tags of each strand, with the reference's base and what the read may show for it.
STRANDS = [
    ({"XG": ("Z", "CT")}, "CT"),
    ({"XG": ("Z", "GA")}, "GA"),
    ({"XG": ("C", 1), "YD": ("Z", "f")}, "CT"),
    ({"YD": ("Z", "r")}, "GA"),
    ({"XG": ("Z", "CTA")}, None),
]
CONTIG = 4


def conversion(record):
    return STRANDS[int(record.name) % len(STRANDS)][1]


def matches(record, ours, theirs):
    return ours == theirs or theirs + ours == conversion(record)


@pytest.fixture(scope="module")
def treated(genome, tmp_path_factory):
    rng, records = random.Random(3), []
    for i in range(150):
        tags, bases = STRANDS[i % len(STRANDS)]
        cigar = random_cigar(rng, 540 if i < len(STRANDS) else rng.choice([20, 50, 75]))
        cigar = [(min(length, 30) if op == "N" else length, op) for length, op in cigar]
        record = aligned_read(str(i), genome, CONTIG, rng.randint(200, 7000), cigar, rng)
        before, after = bases or "CT"
        seq = (after if base == before and rng.random() < 0.8 else base for base in record.seq)
        record.seq = "".join(rng.choice("ACGT") if rng.random() < 0.03 else base for base in seq)
        record.position += rng.choice([0, 0, 0, 2])
        record.tags = {"MD": ("Z", describe_differences(record, genome["chr2"])[0]), **tags}
        records.append(record)
    return write_sample(tmp_path_factory.mktemp("treated"), genome, records)


def run(bamsift, sample, options, reference=True):
    given = ("--reference", sample.fasta) if reference else ()
    return read_bam(bamsift("filter -u", options, *given, sample.path).stdout).records


@pytest.mark.parametrize("reference", [True, False])
def test_mismatches(bamsift, treated, genome, reference):
    pairs = [
        [(r.seq[base], genome["chr2"][at]) for op, base, at in columns(r) if op in "M=X"]
        for r in treated.records
    ]
    got = [r.tag("ym") for r in run(bamsift, treated, "--tag-errors", reference)]
    assert got == [
        sum(not matches(r, *pair) for pair in own)
        for r, own in zip(treated.records, pairs, strict=True)
    ]
    got = [
        r.tag("ym") for r in run(bamsift, treated, "--tag-errors --count-conversions", reference)
    ]
    assert got == [sum(ours != theirs for ours, theirs in own) for own in pairs]


def infix_distance(record, query, target):
    row = [0] * (len(target) + 1)
    for ours in query:
        above, row = row, [row[0] + 1]
        for j, theirs in enumerate(target):
            row.append(
                min(above[j] + (not matches(record, ours, theirs)), above[j + 1] + 1, row[j] + 1)
            )
    return min(row)


@pytest.mark.parametrize("options", ["", "--mismatches-from nm --batch-size 3K"])
def test_edits(bamsift, treated, genome, options):
    wanted = []
    for r in treated.records:
        before, after = end_clips(r, "S")
        judged = r.seq[before : len(r.seq) - after]
        limit = len(judged) // 10
        if infix_distance(r, judged, window(r, genome["chr2"], limit, limit)) <= limit:
            wanted.append(r)
    assert run(bamsift, treated, f"--max-edits 10% {options}") == wanted
    assert len(run(bamsift, treated, "--max-edits 10% --count-conversions")) < len(wanted) / 2


def local_score(record, target):
    best, row, down = 0, [0] * (len(target) + 1), [0] * len(target)
    for ours in record.seq:
        above, row, across = row, [0], 0
        for j, theirs in enumerate(target):
            down[j], across = max(down[j], above[j + 1] - 6) - 1, max(across, row[j] - 6) - 1
            row.append(
                max(0, above[j] + (1 if matches(record, ours, theirs) else -4), down[j], across)
            )
        best = max(best, *row)
    return best


def test_scores(bamsift, treated, genome, tmp_path):
    got = run(bamsift, treated, "--rescore --traceback --band 999")
    for record in got:
        before, after = end_clips(record, "S")
        assert record.tag("ys") == local_score(
            record, window(record, genome["chr2"], before + 16, after + 16)
        )
    plain = run(bamsift, treated, "--rescore --band 999")
    assert [(r.tag("ys"), r.tag("yg")) for r in plain] == [(r.tag("ys"), r.tag("yg")) for r in got]

    # Placed as the traceback says, a read has no gain, and its = are its matches.
    moved = [replace(r, position=r.tag("yo") - 1, cigar=parse_cigar(r.tag("ya"))) for r in got]
    again = run(bamsift, write_sample(tmp_path, genome, moved), "--rescore --tag-errors --band 999")
    assert [(r.tag("ys") - r.tag("yg"), r.tag("ym")) for r in again] == [
        (r.tag("ys"), r.total("X")) for r in moved
    ]


def test_stats_and_calmd_still_count_conversions(bamsift, samtools, treated, tmp_path):
    samtools("sort -o in.bam", treated.path)
    command = ("calmd --no-PG in.bam", treated.fasta)
    assert bamsift.text(*command) == samtools.text(*command)
    bamsift("qc -o qc in.bam --reference", treated.fasta)
    bamsift("qc -o counted in.bam --count-conversions --reference", treated.fasta)
    by_cycle = [
        [line for line in (tmp_path / name).read_text().splitlines() if line.startswith("MPC")]
        for name in ("qc.stats", "counted.stats")
    ]
    assert by_cycle[0] == by_cycle[1] != []
