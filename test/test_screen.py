"""--screen against an exhaustive search with edlib."""

import json
import random
from collections import Counter

import pytest

from helpers import Bam, Record, read_bam, read_summary, read_table
from helpers.aligners import infix_distance, local_score
from helpers.fastq import Read, as_text, interleave, reverse_complement, write_fastq


def random_bases(rng, length):
    return "".join(rng.choices("ACGT", k=length))


def edited(rng, bases, count):
    letters = list(bases)
    for _ in range(count):
        at = rng.choice((0, len(letters) - 1, *[rng.randrange(len(letters))] * 6))
        letters[at : at + 1] = rng.choice(
            ([], [rng.choice("ACGTN")], [letters[at], rng.choice("ACGT")])
        )
    return "".join(letters)


def make_screen():
    """With near copies, repeats, ambiguous bases, and sequences shorter than a read."""
    rng = random.Random(8)
    main = random_bases(rng, 2500)
    return {
        "tiny": random_bases(rng, 58),
        "copy": reverse_complement(edited(rng, main[500:1100], 25)),
        "empty": "",
        "main": main,
        "repeats": "A" * 150 + "ACG" * 90 + random_bases(rng, 21) * 12,
        "vague": main[:90] + "NNN" + random_bases(rng, 70) + "RYK" + random_bases(rng, 150),
    }


SCREEN = make_screen()


def make_reads(count, lengths, most_edits):
    """They may overhang a sequence, or straddle two."""
    rng = random.Random(count)
    joined = random_bases(rng, 30) + "".join(SCREEN.values()) + random_bases(rng, 400)
    edges = [max(joined.find(bases) + shift, 0) for bases in SCREEN.values() for shift in (-3, 0)]
    reads = []
    for i in range(count):
        length = rng.choice(lengths)
        start = rng.choice(edges) if i % 5 == 0 else rng.randrange(len(joined) - length)
        bases = edited(rng, joined[start : start + length], rng.randint(0, most_edits))
        bases = reverse_complement(bases) if rng.random() < 0.5 else bases
        reads.append(Read(f"r{i}", bases, "I" * len(bases)))
    return reads


def first_hit(read, limit):
    for name, bases in SCREEN.items():
        strands = (read.seq, reverse_complement(read.seq))
        if bases and min(infix_distance(strand, bases) for strand in strands) <= limit:
            return name
    return "*"


@pytest.fixture(autouse=True)
def _screen_file(tmp_path):
    (tmp_path / "s.fa").write_text(
        "".join(f">{name} x\n{bases}\n" for name, bases in SCREEN.items())
    )


@pytest.mark.parametrize(
    ("edits", "lengths", "most_edits", "count"),
    [
        ("0", (8, 17, 60), 1, 300),
        ("1", (20, 33, 64), 3, 400),
        ("5", (36, 60, 61, 150), 9, 900),
        ("12", (96, 151), 20, 300),
        ("8%", (24, 100, 900), 12, 200),
        ("9%", (1500,), 230, 40),
    ],
)
@pytest.mark.parametrize("batch", [2000], indirect=True)
def test_hits_equal_an_exhaustive_search(
    bamsift, tmp_path, edits, lengths, most_edits, count, batch
):
    reads = make_reads(count, lengths, most_edits)
    number = int(edits.rstrip("%"))
    hits = [first_hit(r, len(r.seq) * number // 100 if "%" in edits else number) for r in reads]
    assert count / 8 < hits.count("*") < count * 7 / 8
    write_fastq(tmp_path / "in.fq", reads)
    command = f"filter in.fq --screen s.fa --max-edits {edits}"
    clean = bamsift(command, "--per-read t.tsv --qc qc").stdout
    assert [row["contig"] for row in read_table(tmp_path / "t.tsv")] == hits
    assert clean == as_text(r for r, hit in zip(reads, hits, strict=True) if hit == "*")
    found = bamsift(command, "--screen-keep", batch).stdout
    assert found == as_text(r for r, hit in zip(reads, hits, strict=True) if hit != "*")

    counts = Counter(hit for hit in hits if hit != "*")
    summary = read_summary(tmp_path / "qc.summary.tsv")
    assert int(summary["rejected_by_screen"]) == int(summary["screen_hits"]) == counts.total()
    assert {name[7:]: int(n) for name, n in summary.items() if name.startswith("screen:")} == counts


def test_qc_counts_hits_and_gates_them(bamsift, tmp_path):
    reads = make_reads(200, (100,), 6)
    hits = Counter(first_hit(read, 3) for read in reads)
    command = "qc -o qc --screen s.fa --max-edits 3 --gate screen_hit_fraction<1%"
    bamsift(command, stdin=as_text(reads), status=3)
    report = json.loads((tmp_path / "qc.json").read_text())
    assert report["metrics"]["screen_hit_fraction"] == pytest.approx(1 - hits.pop("*") / 200)
    assert {row["name"]: row["reads"] for row in report["screen"]} == hits


def test_a_pair_goes_if_either_mate_hits(bamsift):
    reads = make_reads(200, (80,), 8)
    firsts = reads[:100]
    seconds = [Read(a.name, b.seq, b.qual) for a, b in zip(firsts, reads[100:], strict=True)]
    pairs = zip(firsts, seconds, strict=True)
    clean = [read for pair in pairs if all(first_hit(r, 2) == "*" for r in pair) for read in pair]
    command = "filter --interleaved --screen s.fa --max-edits 2"
    assert bamsift(command, stdin=as_text(interleave(firsts, seconds))).stdout == as_text(clean)


def test_rescoring_gives_the_best_local_score(bamsift, tmp_path):
    rng = random.Random(9)
    (tmp_path / "s.fa").write_text(f">main\n{SCREEN['main']}\n")
    reads = [Read("none", "ACGT" * 25, "I" * 100)]
    for i, length in enumerate((60, 150, 400, 700) * 10):
        start = rng.choice((0, rng.randrange(2500 - length), 2500 - length))
        bases = edited(rng, SCREEN["main"][start : start + length], rng.randrange(5))
        bases = reverse_complement(bases) if i % 3 else bases
        reads.append(Read(f"r{i}", bases, "I" * len(bases)))
    bamsift(
        "filter --screen s.fa --max-edits 4 --screen-keep --rescore -o out.bam --per-read t.tsv",
        stdin=as_text(reads),
    )
    scores = [
        max(
            local_score(s, SCREEN["main"], (1, 4, 6, 1)) for s in (r.seq, reverse_complement(r.seq))
        )
        for r in reads[1:]
    ]
    assert [row["score"] for row in read_table(tmp_path / "t.tsv")] == ["NA", *map(str, scores)]
    records = read_bam(tmp_path / "out.bam").records
    assert [(r.tag("ys"), r.tag("yg")) for r in records] == [(score, None) for score in scores]


def test_alignments_can_be_screened(bamsift, tmp_path):
    reads = make_reads(100, (70,), 5)
    records = [Record(read.name, 4, seq=read.seq) for read in reads] + [Record("no-seq", 4)]
    Bam({}, records).write(tmp_path / "in.bam")
    kept = read_bam(bamsift("filter in.bam --screen s.fa --max-edits 2").stdout).records
    assert [r.name for r in kept] == [r.name for r in reads if first_hit(r, 2) == "*"] + ["no-seq"]


def test_a_read_too_short_for_its_edits_is_never_passed_in_silence(bamsift, tmp_path):
    rng = random.Random(10)
    (tmp_path / "s.fa").write_text(f">large\n{random_bases(rng, 300000)}\n")
    reads = [Read(f"r{n}", random_bases(rng, n), "I" * n) for n in (100, 11, 0)]
    write_fastq(tmp_path / "in.fq", reads)
    command = "filter in.fq --screen s.fa --max-edits 5"
    assert "in.fq: record 2 (r11): " in bamsift.fails(command, "-o out.fq")
    assert bamsift(command, "--min-length 50 --rejects bad.fq").stdout == as_text(reads[:1])
    result = bamsift(command, "--keep-unscreened --quiet --qc qc")
    assert result.stdout == as_text(reads[:2])
    assert "1 reads could not be screened" in result.stderr
    assert read_summary(tmp_path / "qc.summary.tsv")["unscreened_reads"] == "1"


def test_fasta_as_people_save_it(bamsift, tmp_path):
    text = as_text(make_reads(100, (70,), 5))
    command = "filter --screen s.fa --max-edits 2"
    clean = bamsift(command, stdin=text).stdout
    lines = []
    for name, bases in SCREEN.items():
        letters = bases.lower().replace("t", "u")
        lines += [f">{name}", *(letters[at : at + 61] for at in range(0, len(letters), 61)), ""]
    (tmp_path / "s.fa").write_text("\r\n".join(lines))
    assert bamsift(command, stdin=text).stdout == clean


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no bases"),
        ("ACGT\n", "line 1: this is not FASTA"),
        (">a\nAC\n>a\nGT\n", "two sequences are named a"),
        (">a\n1 ACGT\n", "line 2: column 1"),
        (">a\n" + "ACGT" * 4_000_001, "limit of 16 million"),
    ],
    ids=lambda text: text[:12],
)
def test_a_screen_that_cannot_serve_is_refused(bamsift, tmp_path, content, words):
    (tmp_path / "s.fa").write_text(content)
    assert words in bamsift.fails("filter --screen s.fa --max-edits 2", stdin=b"@a\nA\n+\nI\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("filter --screen s.fa", "needs --max-edits"),
        ("filter --screen-keep", "needs --screen"),
        ("qc -o qc --max-edits 3", "needs --screen"),
        ("filter --screen s.fa --max-edits 1 --count-clips", "--screen"),
    ],
)
def test_wrong_usage(bamsift, options, words):
    assert words in bamsift.fails(options, "in.fq", status=2)
