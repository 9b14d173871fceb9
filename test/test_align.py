"""The align command, against parasail. The kernel harness holds ties to a textbook."""

import random

import pytest

from helpers.aligners import local_score
from helpers.sequences import follow_cigar, mutated, random_bases, random_pairs, two_columns

USUAL = (1, 4, 6, 1)


def aligned(bamsift, pairs, scoring=USUAL, options=""):
    spelt = ",".join(map(str, scoring))
    lines = bamsift.lines("align --scoring", spelt, options, stdin=two_columns(pairs))
    header, *rows = (line.split("\t") for line in lines)
    assert [row[0] for row in rows] == [str(n + 1) for n in range(len(pairs))]
    return [dict(zip(header, row, strict=True)) for row in rows]


def check_alignments(bamsift, pairs, scoring, options=""):
    rows = aligned(bamsift, pairs, scoring, options)
    for (first, second), row in zip(pairs, rows, strict=True):
        score = local_score(second, first, scoring)
        assert int(row["score"]) == score
        if score:
            target = first[int(row["start1"]) - 1 : int(row["end1"])]
            query = second[int(row["start2"]) - 1 : int(row["end2"])]
            walked = follow_cigar(row["cigar"], target, query, scoring)
            assert walked == (score, len(target), len(query))
    scores = [{"pair": row["pair"], "score": row["score"]} for row in rows]
    assert aligned(bamsift, pairs, scoring, f"--score-only {options}") == scores
    return rows


def random_scoring(rng):
    most = rng.choice([3, 8, 63])
    return rng.randint(1, most), rng.randint(0, most), rng.randint(0, most), rng.randint(1, most)


@pytest.mark.parametrize("seed", range(6))
def test_scores_and_cigars_under_random_scorings(bamsift, seed):
    rng = random.Random(seed)
    pairs = random_pairs(rng, 300, 250) + random_pairs(rng, 25, 2500)
    pairs += [(random_bases(rng, 3000) + a, b) for a, b in pairs[:10]]
    pairs += [(a, b + random_bases(rng, 1500)) for a, b in pairs[:10]]
    rng.shuffle(pairs)
    check_alignments(bamsift, pairs, random_scoring(rng) if seed else USUAL, "--batch-size 40K")


@pytest.mark.parametrize("seed", range(4))
def test_ties_fall_in_a_long_pair_as_in_a_short_one(bamsift, seed):
    rng = random.Random(seed)
    scoring = random_scoring(rng)
    short = random_pairs(rng, 60, 450)
    padded = [(a + "N" * 1100, b + "N" * rng.choice([0, 3000])) for a, b in short]
    assert aligned(bamsift, padded, scoring) == aligned(bamsift, short, scoring)


def test_a_long_pair_with_long_gaps_and_a_score_past_16_bits(bamsift):
    rng = random.Random(1)
    a, b, c, d, e = (random_bases(rng, n) for n in (3000, 4000, 2500, 1500, 2000))
    pair = a + b + c + e, mutated(rng, a + c + d + e, 300, 4)
    (row,) = check_alignments(bamsift, [pair], (20, 60, 90, 2))
    assert int(row["score"]) > 0x1FFFF // 2
    assert int(row["start1"]) < 50 < len(pair[0]) - 50 < int(row["end1"])


def test_rows_that_can_be_worked_out_on_paper(bamsift):
    pairs = [
        ("TTACGGATCCAGTCA", "ACGGATCAGTCA"),
        ("ACGTCAGT", "ggACGTNAGT"),
        ("ACACACAC", "ACAC"),
        ("AAAA", "CCCC"),
    ]
    assert bamsift.lines("align --scoring 2,4,2,1", stdin=two_columns(pairs)) == [
        "pair\tscore\tstart1\tend1\tstart2\tend2\tcigar\tidentity",
        "1\t21\t3\t15\t1\t12\t6=1D6=\t0.923076",
        "2\t13\t1\t8\t3\t10\t4=1X3=\t0.875000",
        "3\t8\t1\t4\t1\t4\t4=\t1.000000",
        "4\t0\tNA\tNA\tNA\tNA\t*\tNA",
    ]


def test_pretty_draws_both_sequences(bamsift):
    pairs = [("TTACGGATCCAGTCATG", "ACGGATCAGTCCTG"), ("A", "C"), ("ACGT" * 16, "acgt" * 16)]
    assert bamsift.lines("align --pretty --scoring 2,3,2,1", stdin=two_columns(pairs)) == [
        "pair 1: score 20, cigar 6=1D5=1X2=, identity 0.866666",
        "first   3 ACGGATCCAGTCATG 17",
        "          |||||| |||||.||",
        "second  1 ACGGAT-CAGTCCTG 14",
        "",
        "pair 2: score 0, no alignment",
        "",
        "pair 3: score 128, cigar 64=, identity 1.000000",
        f"first   1 {'ACGT' * 15} 60",
        f"          {'|' * 60}",
        f"second  1 {'ACGT' * 15} 60",
        "",
        "first  61 ACGT 64",
        "          ||||",
        "second 61 ACGT 64",
        "",
    ]
