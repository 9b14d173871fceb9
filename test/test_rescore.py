"""Rescoring, against parasail for short reads and a textbook banded matrix for long ones."""

import dataclasses
import json
import random
import re
from collections import Counter

import pytest

from helpers import aligned_read, parse_cigar, read_bam, write_sample
from helpers.definitions import count_errors, rescore, resolved_seq, within_edits
from helpers.sequences import follow_cigar


def rescored(bamsift, sample, *options):
    output = bamsift("filter --rescore --reference", sample.fasta, sample.path, *options).stdout
    return read_bam(output).records


def scores(record):
    return record.tag("ys"), record.tag("yg")


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("", {}),
        ("--scoring 2,3,0,2 --flank 0 --band 0", {"scoring": (2, 3, 0, 2), "flank": 0, "band": 0}),
        (
            "--scoring 63,127,127,1 --flank 70 --band 9",
            {"scoring": (63, 127, 127, 1), "flank": 70, "band": 9},
        ),
    ],
)
def test_scores_and_gains(bamsift, sample, options, settings):
    output = rescored(bamsift, sample, options)
    for record, got in zip(sample.records, output, strict=True):
        wanted = (None, None)
        if record.aligned and record.seq:
            wanted = rescore(record, sample.reference_of(record), **settings)
        assert scores(got) == wanted, record
        others = {name: tag for name, tag in got.tags.items() if name not in ("ys", "yg")}
        assert others == {name: tag for name, tag in record.tags.items() if name != "ys"}
    assert sum(bool(record.tag("yg")) for record in output) > 300


def test_scores_that_can_be_worked_out_on_paper(bamsift, genome, tmp_path):
    def read(cigar):
        return aligned_read(cigar, genome, 4, 1000, parse_cigar(cigar))

    clipped = dataclasses.replace(read("100M"), position=1030, cigar=parse_cigar("30S70M"))
    cases = [
        (read("100M"), (100, 0)),
        (read("50=1X49="), (95, 0)),
        (read("98=1X1="), (98, 0)),
        (read("50M3D50M"), (91, 0)),
        (read("50M2000N50M"), (100, 0)),
        (clipped, (100, 30)),
    ]
    sample = write_sample(tmp_path, genome, [record for record, _ in cases])
    assert list(map(scores, rescored(bamsift, sample))) == [wanted for _, wanted in cases]


def test_only_reads_over_512_bases_are_held_to_the_band(bamsift, genome, tmp_path):
    cases = [(512, 11), (513, 11), (513, -11), (513, 10), (513, -10)]
    records = [
        dataclasses.replace(aligned_read("r", genome, 4, 1000, [(n, "M")]), position=1000 + shift)
        for n, shift in cases
    ]
    output = rescored(bamsift, write_sample(tmp_path, genome, records), "--band 10")
    found = [record.tag("ys") == len(record.seq) for record in output]
    assert found == [True, False, False, True, True]


def test_a_read_with_more_operations_than_the_cigar_field_holds(bamsift, genome, tmp_path):
    rng = random.Random(1)
    cigar = [op for _ in range(33000) for op in ((rng.randint(1, 5), "M"), (1, rng.choice("ID")))]
    record = aligned_read("giant", genome, 2, 950000, [(9, "S"), *cigar, (50, "M")], rng, 0.01)
    sample, bases = write_sample(tmp_path, genome, [record]), genome["long"]
    assert within_edits(record, bases, "28%")
    options = "--scoring 9,4,1,1 --band 2 --tag-errors --max-edits 28%"
    (got,) = rescored(bamsift, sample, options)
    assert got.cigar == record.cigar
    assert got.tag("ym") == count_errors(record, len(bases), bases).mismatches
    assert scores(got) == rescore(record, bases, (9, 4, 1, 1), band=2)
    assert got.tag("ys") > 0xFFFF


def score_of_best_path(record, reference, scoring):
    """What yo and ya are worth, having checked that they cover SEQ and skip only its introns."""
    at, target, path = record.tag("yo") - 1, "", []
    before, cigar, after = re.fullmatch(r"(?:(\d+)S)?(.*?)(?:(\d+)S)?", record.tag("ya")).groups()
    for length, op in parse_cigar(cigar):
        target += reference[at : at + length] * (op in "=XD")
        at += length * (op != "I")
        if op != "N":
            path.append([length + path.pop()[0] if path and path[-1][1] == op else length, op])
    query = resolved_seq(record, reference)[int(before or 0) : len(record.seq) - int(after or 0)]
    score, *passed = follow_cigar("".join(f"{n}{op}" for n, op in path), target, query, scoring)
    assert passed == [len(target), len(query)]
    assert sum(n for n, op in parse_cigar(cigar) if op == "N") <= record.total("N")
    return score


@pytest.mark.parametrize(
    ("scoring", "options"), [((1, 4, 6, 1), ""), ((9, 2, 0, 3), "--flank 600 --band 7")]
)
def test_each_traceback_gives_its_score(bamsift, sample, scoring, options):
    options += f" --scoring {','.join(map(str, scoring))}"
    traced = bamsift("rescore --traceback --reference", sample.fasta, sample.path, options)
    output = read_bam(traced.stdout).records
    assert list(map(scores, output)) == list(map(scores, rescored(bamsift, sample, options)))
    for record in output:
        if record.tag("ys"):
            worth = score_of_best_path(record, sample.reference_of(record), scoring)
            assert worth == record.tag("ys"), record
        else:
            assert not {"yo", "ya"} & set(record.tags)
    again = bamsift("rescore --traceback --reference", sample.fasta, options, stdin=traced.stdout)
    assert read_bam(again.stdout).records == output


def test_tracebacks_that_can_be_worked_out_on_paper(bamsift, genome, tmp_path):
    def read(cigar):
        return aligned_read(cigar, genome, 4, 1000, parse_cigar(cigar))

    clipped = dataclasses.replace(read("100M"), position=1030, cigar=parse_cigar("30S70M"))
    cases = [
        (read("100M"), (1001, "100=")),
        (read("1=1X96=1X1="), (1003, "2S96=2S")),
        (read("50M2000N50M"), (1001, "50=2000N50=")),
        (read("20=1X29=2000N50M"), (1001, "20=1X29=2000N50=")),
        (read("1X300N400=1X400="), (1302, "1S400=1X400=")),
        (clipped, (1001, "100=")),
    ]
    sample = write_sample(tmp_path, genome, [record for record, _ in cases])
    found = [(got.tag("yo"), got.tag("ya")) for got in rescored(bamsift, sample, "--traceback")]
    assert found == [wanted for _, wanted in cases]


def test_rules_on_score_and_gain(bamsift, sample):
    def reasons(record):
        if not record.aligned:
            return "score,gain"
        score, gain = scores(record)
        failed = ["score"] * (score < 60) + ["gain"] * (gain > 2) if record.seq else []
        return ",".join(failed) or None

    wanted = list(map(reasons, rescored(bamsift, sample)))
    assert set(wanted) == {None, "score", "gain", "score,gain"}
    rules = ("filter --min-score 60 --max-gain 2 --reference", sample.fasta, sample.path)
    assert [got.tag("yr") for got in read_bam(bamsift(*rules, "--mark").stdout).records] == wanted
    assert [got.name for got in read_bam(bamsift(*rules).stdout).records] == [
        record.name for record, failed in zip(sample.records, wanted, strict=True) if not failed
    ]


def test_the_reports_have_a_histogram_of_gains(bamsift, sample, tmp_path):
    output = rescored(bamsift, sample, "--qc qc")
    gains = [r.tag("yg") for r in output if "yg" in r.tags and not r.flag & 0x900]
    bins = json.loads((tmp_path / "qc.json").read_text())["histograms"]["gain"]
    found = Counter(max(start for start, _ in bins if start <= gain) for gain in gains)
    assert len(bins) > 10
    assert sorted(map(list, found.items())) == bins
