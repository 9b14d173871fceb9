"""The snake command, against its definition and edlib, and the ways that pairs are read."""

import gzip
import random

import pytest

from helpers import EOF_BLOCK, bgzf
from helpers.aligners import edit_distance
from helpers.sequences import mutated, random_bases, random_pairs, two_columns

PAIRS = random_pairs(random.Random(1), 1500, 300)
FEW = PAIRS[:200]


def plain_snake(first, second, limit):
    at = obstacles = 0
    while at < len(second) and obstacles <= limit:
        starts = range(max(at - limit, 0), at + limit + 1)
        while at < len(second) and (
            starts := [j + 1 for j in starts if first[j : j + 1] == second[at] != "N"]
        ):
            at += 1
        obstacles += at < len(second)
        at += 1
    return obstacles <= limit and abs(len(first) - len(second)) <= limit


def verdicts(bamsift, *options, **more):
    return [line == "1" for line in bamsift.lines("snake --verdicts", *options, **more)]


@pytest.mark.parametrize("limit", ["0", "3", "13", "70", "10%", "2147483647"])
def test_the_filter_and_the_exact_test(bamsift, limit):
    limits = [len(b) // 10 if limit == "10%" else min(int(limit), 1000) for _, b in PAIRS]
    within = [edit_distance(b, a) <= n for (a, b), n in zip(PAIRS, limits, strict=True)]
    filtered = verdicts(bamsift, "-E", limit, stdin=two_columns(PAIRS))
    assert filtered == [plain_snake(*pair, n) for pair, n in zip(PAIRS, limits, strict=True)]
    assert all(passed for passed, close in zip(filtered, within, strict=True) if close)
    assert verdicts(bamsift, "--exact -E", limit, stdin=two_columns(PAIRS)) == within


def test_it_prints_or_counts_the_accepted_pairs(bamsift, tmp_path):
    kept = [pair for pair in PAIRS if plain_snake(*pair, 4)]
    assert 100 < len(kept) < len(PAIRS) - 100
    bamsift("snake -E 4 --batch-size 3K -o kept.txt", stdin=two_columns(PAIRS))
    assert (tmp_path / "kept.txt").read_bytes() == two_columns(kept)
    assert bamsift.text("snake -E 4 -c", stdin=two_columns(PAIRS)) == f"{len(kept)}\n"


def test_a_million_bases(bamsift, tmp_path):
    rng = random.Random(2)
    first = random_bases(rng, 1_000_000)
    second = mutated(rng, first, 300, 5)
    (tmp_path / "long.txt").write_bytes(two_columns([(first, second), (first, first[::-1])]))
    distance = edit_distance(second, first)
    assert verdicts(bamsift, "long.txt -E", distance) == [True, False]
    assert verdicts(bamsift, "long.txt --exact -E", distance) == [True, False]
    assert verdicts(bamsift, "long.txt --exact -E", distance - 1) == [False, False]


SAVED_AS = {
    "plain": lambda text: text,
    "gzip": lambda text: gzip.compress(text[:999]) + gzip.compress(text[999:]),
    "bgzf": bgzf,
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    "lower case RNA": lambda text: text.lower().replace(b"t", b"u"),
    "commas": lambda text: b"# first,second\n" + text.replace(b"\t", b", "),
    "blank lines": lambda text: text.replace(b"\n", b" \n\n"),
    "no last newline": lambda text: text[:-1],
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_text_as_it_is_saved(bamsift, tmp_path, form):
    wanted = [plain_snake(*pair, 4) for pair in FEW]
    saved = SAVED_AS[form](two_columns(FEW))
    (tmp_path / "pairs").write_bytes(saved)
    for size in ("13", "100", "1M"):
        assert verdicts(bamsift, "-E 4 pairs --batch-size", size) == wanted
        assert verdicts(bamsift, "-E 4 --batch-size", size, stdin=saved) == wanted


def test_two_files_of_records(bamsift, tmp_path):
    pairs = [*FEW, ("", "AC"), ("ACGTAC", ""), ("", "")]
    fasta = "".join(f">a\r{a[:50]}\n{a[50:]}\n" for a, _ in pairs)
    fastq = "".join(f"@b\r\n{b}\r\n+\r\n{'@' * len(b)}\r\n" for _, b in pairs)
    (tmp_path / "first.fa").write_text(fasta)
    wanted = [plain_snake(*pair, 4) for pair in pairs]
    second = gzip.compress(fastq.encode())
    assert verdicts(bamsift, "-E 4 --batch-size 1K first.fa -", stdin=second) == wanted


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("ACGT", "only one"),
        ("ACGT\tACGT\tACGT", "more columns"),
        ("ACGT\tAC-T", "'-' in column 8 is not a base"),
        (">read", "needs a second file"),
        ("A\t" + "C" * 2_000_001, "limit of 2000000"),
        ("A" * 9_000_000, "longer than the limit"),
    ],
    ids=range(6),
)
def test_a_malformed_line_is_named(bamsift, tmp_path, line, complaint):
    text = two_columns(FEW) + f"\n{line}\n".encode() + two_columns(FEW) + b"?\n"
    (tmp_path / "pairs").write_bytes(text)
    for source, stdin in (("pairs", b""), ("-", text)):
        message = bamsift.fails("snake -E 1 --batch-size 4K -o out", source, stdin=stdin)
        assert f"line {len(FEW) + 2}: " in message
        assert complaint in message


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (">a\nAC\n", "first.fa: line 3: it has more records than standard input"),
        (">a\nAC\n>b\nA*\n", "line 4: '*' in column 2"),
        ("@a\nAC\n+\nII\n@b\nAC\n+\nI\n", "line 8: the qualities"),
        ("@a\nAC\n+\nII\n@b\nAC\n", "line 6: the record has no +"),
        ("AC\tAC\n", "line 1: expected a FASTA or FASTQ record"),
    ],
)
def test_a_malformed_record_is_named(bamsift, tmp_path, second, complaint):
    (tmp_path / "first.fa").write_text(">a\nAC\n>b\nAC\n")
    assert complaint in bamsift.fails("snake -E 1 -o out first.fa -", stdin=second.encode())


def test_input_that_is_cut_short_or_empty(bamsift):
    text = two_columns(PAIRS)
    for stdin in (gzip.compress(text)[:-20], bgzf(text)[: -len(EOF_BLOCK)], b""):
        assert "standard input" in bamsift.fails("snake -c -E 1", stdin=stdin)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("snake", "-E 5"),
        ("snake -E 1.5", "-E 1.5"),
        ("snake -E 1 -c --verdicts", "choose one"),
        ("snake -E 1 - -", "only one"),
        ("align --scoring 0,4,6,1", "--scoring 0,4,6,1"),
        ("align --scoring 1,-4,6,1", "without signs"),
        ("align --reference ref.fa", "--reference"),
        ("mutant a b", "one input"),
    ],
)
def test_wrong_usage(bamsift, arguments, complaint):
    assert complaint in bamsift.fails(arguments, status=2)
