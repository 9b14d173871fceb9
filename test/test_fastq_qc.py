"""qc on FASTQ, against plain counts, seqkit and fastp."""

import json
import math
from collections import Counter

import pytest

from helpers import read_summary
from helpers.fastq import (
    ADAPTERS,
    CODINGS,
    as_text,
    interleave,
    random_mates,
    random_reads,
    write_fastq,
)

FIRSTS = random_reads(400, lengths=(0, 1, 12, 13, 75, 150, 151, 320, 321, 700, 5000))
SECONDS = random_mates(FIRSTS, lengths=(28, 90))


def describe(bamsift, *arguments, **options):
    bamsift("qc -o qc", *arguments, **options)
    return json.loads((bamsift.folder / "qc.json").read_text())


def test_metrics(bamsift):
    metrics = describe(bamsift, stdin=as_text(FIRSTS))["metrics"]
    lengths = sorted(len(read.seq) for read in FIRSTS)
    letters = Counter("".join(read.seq for read in FIRSTS))
    scores = [score for read in FIRSTS for score in read.scores]
    bases, ligated = len(scores), list(ADAPTERS.values())[:4]
    expected = {
        "reads": len(FIRSTS),
        "bases": bases,
        "min_length": 0,
        "mean_length": bases / len(FIRSTS),
        "max_length": lengths[-1],
        "length_n50": max(n for n in lengths if 2 * sum(m for m in lengths if m >= n) >= bases),
        "mean_quality": sum(scores) / bases,
        "q20_fraction": sum(score >= 20 for score in scores) / bases,
        "q30_fraction": sum(score >= 30 for score in scores) / bases,
        "gc_fraction": (letters["G"] + letters["C"]) / bases,
        "n_bases": letters["N"],
        "n_fraction": letters["N"] / bases,
        "adapter_fraction": sum(any(a in r.seq for a in ligated) for r in FIRSTS) / len(FIRSTS),
        "mean_quality_by_error": -10 * math.log10(sum(10 ** (-s / 10) for s in scores) / bases),
    }
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_cycles_and_adapters(bamsift):
    report = describe(bamsift, "--interleaved", stdin=as_text(interleave(FIRSTS, SECONDS)))
    for mate, reads in (("first", FIRSTS), ("last", SECONDS)):
        rows = report["cycles"][mate]
        spans = [(row["cycle"] - 1, row.get("last_cycle", row["cycle"])) for row in rows]
        assert [start for start, _ in spans] == [0] + [end for _, end in spans[:-1]]
        assert spans[-1][0] < max(len(read.seq) for read in reads) <= spans[-1][1]
        for row, (start, end) in zip(rows, spans, strict=True):
            letters = "".join(read.seq[start:end] for read in reads)
            scores = "".join(read.qual[start:end] for read in reads).encode()
            assert row["bases"] == len(letters)
            assert row["mean_quality"] == pytest.approx(sum(scores) / len(scores) - 33)
            for letter in "acgtn":
                assert row[letter] == pytest.approx(letters.count(letter.upper()) / len(letters))
        for name, bases in ADAPTERS.items():
            starts = [read.seq.find(bases) for read in reads if bases in read.seq]
            shares = [sum(start < end for start in starts) / len(reads) for _, end in spans]
            assert starts
            assert report["adapters"][mate][name] == pytest.approx(shares)


@pytest.mark.parametrize("coding", ["plain", "members", "bgzf"])
@pytest.mark.parametrize("batch", [3000], indirect=True)
def test_two_files_equal_one_interleaved(bamsift, tmp_path, coding, batch):
    for name, reads in (("1", FIRSTS), ("2", SECONDS)):
        (tmp_path / name).write_bytes(CODINGS[coding](as_text(reads)))
    whole = describe(bamsift, "--interleaved -@0", stdin=as_text(interleave(FIRSTS, SECONDS)))
    assert describe(bamsift, f"1 2 {batch}") == whole


def test_gates(bamsift, tmp_path):
    write_fastq(tmp_path / "in.fq", FIRSTS)
    bamsift("qc -o qc in.fq --gate reads==400 --gate n_fraction<5%")
    assert (
        "adapter_fraction" in bamsift("qc -o qc in.fq --gate adapter_fraction<1%", status=3).stderr
    )


def test_counts_equal_those_of_seqkit(bamsift, tool, tmp_path):
    write_fastq(tmp_path / "in.fq", [read for read in FIRSTS if read.seq])
    metrics = describe(bamsift, "in.fq")["metrics"]
    titles, values = (line.split("\t") for line in tool("seqkit").lines("stats -aT in.fq"))
    theirs = dict(zip(titles, values, strict=True))
    names = {"num_seqs": "reads", "sum_len": "bases", "N50": "length_n50"}
    for title, name in {**names, "min_len": "min_length", "max_len": "max_length"}.items():
        assert int(theirs[title]) == metrics[name]
    for name in ("Q20", "Q30", "GC"):
        percent = 100 * metrics[f"{name.lower()}_fraction"]
        assert float(theirs[f"{name}(%)"]) == pytest.approx(percent, abs=0.006)


def test_counts_and_filtering_equal_those_of_fastp(bamsift, tool, tmp_path):
    firsts = random_reads(400, lengths=(20, 75, 150))
    write_fastq(tmp_path / "1.fq", firsts)
    write_fastq(tmp_path / "2.fq", random_mates(firsts, lengths=(30, 151)))
    tool("fastp")("-i 1.fq -I 2.fq -o f1.fq -O f2.fq -w 1 -A -G -u 100 -l 30 -n 2 -e 15")
    bamsift(
        "filter 1.fq 2.fq -o b1.fq --output2 b2.fq --qc after --qc-input before",
        "--min-length 30 --max-n 2 --min-mean-quality 15",
    )
    for mate in "12":
        assert (tmp_path / f"b{mate}.fq").read_text() == (tmp_path / f"f{mate}.fq").read_text()
    report = json.loads((tmp_path / "fastp.json").read_text())
    names = {"total_reads": "reads", "total_bases": "bases", "gc_content": "gc_fraction"}
    names |= {"q20_rate": "q20_fraction", "q30_rate": "q30_fraction"}
    for side in ("before", "after"):
        own = read_summary(tmp_path / f"{side}.summary.tsv")
        for theirs, name in names.items():
            assert float(own[name]) == pytest.approx(
                report["summary"][f"{side}_filtering"][theirs], rel=1e-5
            )
    rows = json.loads((tmp_path / "before.json").read_text())["cycles"]["last"]
    curve = report["read2_before_filtering"]["quality_curves"]["mean"]
    assert [row["mean_quality"] for row in rows] == pytest.approx(curve, rel=1e-5)
