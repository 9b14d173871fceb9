"""Random pairs of sequences, and what a CIGAR over them is worth."""

import re

from .aligners import substitution


def random_bases(rng, length, alphabet="ACGT"):
    return "".join(rng.choices(alphabet, k=length))


def mutated(rng, bases, edits, longest_gap=1):
    letters = list(bases)
    for _ in range(edits):
        at, gap = rng.randrange(len(letters) + 1), rng.randint(1, longest_gap)
        removed, added = rng.choice([(1, 1), (1, 1), (gap, 0), (0, gap)])
        letters[at : at + removed] = random_bases(rng, added)
    return "".join(letters) or "A"


def random_pairs(rng, count, longest):
    """Of mixed lengths and distances, some repetitive and some with ambiguous bases."""
    pairs = []
    for _ in range(count):
        length = rng.randint(1, rng.choice([20, longest // 2, longest]))
        first = random_bases(rng, length, rng.choice(["ACGT", "ACGT", "AAAAC", "ACGT" * 9 + "NRY"]))
        edits = rng.randint(0, length // rng.choice([2, 6, 20]))
        pairs.append((first, mutated(rng, first, edits, rng.choice([1, 1, 12]))))
    return pairs


def two_columns(pairs):
    return "".join(f"{first}\t{second}\n" for first, second in pairs).encode()


def follow_cigar(cigar, target, query, scoring):
    """(score, target bases passed, query bases passed), having checked each = and X."""
    assert re.fullmatch(r"([1-9]\d*[=XID])+", cigar)
    score = i = j = 0
    for digits, op in re.findall(r"(\d+)(.)", cigar):
        length = int(digits)
        if op in "ID":
            score -= scoring[2] + length * scoring[3]
        else:
            for a, b in zip(target[j : j + length], query[i : i + length], strict=True):
                assert (a == b != "N") == (op == "=")
                score += substitution(scoring, a, b)
        i += length * (op != "D")
        j += length * (op != "I")
    return score, j, i
