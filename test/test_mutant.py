"""The mutant command, against trying every offset, position and letter."""

import random
from fractions import Fraction
from string import ascii_uppercase

import pytest

from helpers.sequences import random_bases

CONSERVATIVE = "NDEQ NEQK STA MILV QHRK NHQK FYW HY MILF"
SEMI_CONSERVATIVE = "SAG ATV CSA SGND STPA STNK NEQHRK NDEQHK SNDEQK HFY FVLIM"
LETTERS = ascii_uppercase + "-"


def sign_of(a, b):
    for sign, groups in ((":", CONSERVATIVE), (".", SEMI_CONSERVATIVE)):
        if a != b and any(a in group and b in group for group in groups.split()):
            return sign
    return "*" if a == b else "_"


SIGNS = {(a, b): sign_of(a, b) for a in LETTERS for b in LETTERS}


def brute_force(weights, a, b, goal):
    scale = 10**20
    w1, w2, w3, w4 = (int(Fraction(weight) * scale) for weight in weights)
    values = {"*": w1, ":": -w2, ".": -w3, "_": -w4}

    def mutants():
        for offset in range(len(a) - len(b) + 1):
            terms = [values[SIGNS[pair]] for pair in zip(a[offset:], b, strict=False)]
            total = sum(terms)
            for at, old in enumerate(b):
                for new in ascii_uppercase:
                    if SIGNS[old, new] not in "*:":
                        score = total - terms[at] + values[SIGNS[a[offset + at], new]]
                        yield score, offset, at, new

    score, offset, at, new = (max if goal == "maximum" else min)(mutants(), key=lambda m: m[0])
    return [b[:at] + new + b[at + 1 :], f"{offset} {score / scale:g}"]


def random_problem(rng):
    choices = [
        "0",
        "1",
        "2",
        "0.1",
        "0.2",
        "0.3",
        "1.30",
        "-1",
        "2e-1",
        "0.30000000000000004",
        "100",
    ]
    alphabet = rng.choice([LETTERS, "NDEQK", "A", "AS-", "FYWH"])
    length = rng.randint(1, rng.choice([3, 40]))
    a = random_bases(rng, length + rng.randint(0, 40), alphabet)
    b = random_bases(rng, length, rng.choice([alphabet, LETTERS]))
    return rng.choices(choices, k=4), a, b, rng.choice(["maximum", "minimum"])


def test_many_problems_equal_a_brute_force(bamsift):
    rng = random.Random(1)
    problems = [random_problem(rng) for _ in range(400)]
    text = "".join(f"{' '.join(w)}\n{a}\n{b}\n{goal}\n" for w, a, b, goal in problems)
    wanted = [line for problem in problems for line in brute_force(*problem)]
    assert bamsift.lines("mutant", stdin=text.encode()) == wanted
    untidy = "# problems\r\n" + text.swapcase().replace("\n", " \t").replace("UM ", "UM\r\n\r\n")
    assert bamsift.lines("mutant --batch-size 1", stdin=untidy.encode()) == wanted


def test_a_copy_planted_in_a_million_letters_is_found_and_mended(bamsift):
    a = random_bases(random.Random(2), 1_000_000, ascii_uppercase)
    copy = a[654_321:664_321]
    at = copy.rindex("W")
    problem = f"2 1 1 1 {a} {copy[:at]}-{copy[at + 1 :]} maximum"
    assert bamsift.lines("mutant", stdin=problem.encode()) == [copy, "654321 20000"]


def test_pretty_shows_the_signs_and_the_change(bamsift):
    assert bamsift.lines("mutant --pretty", stdin=b"9 1 2 3 WWNSCKLW NTSPP maximum") == [
        "NSCKL",
        "*:.*_",
        "NTSKP",
        "   ^ P4K",
        "offset 2, score 12",
        "",
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("1 2 3\nAB A maximum", "line 3: expected a weight"),
        ("1,5 2 3 4 AB A maximum", "'1,5'"),
        ("1 2 3 nan AB A maximum", "'nan'"),
        ("1e20 2 3 1e-20 AB A maximum", "span more than 30"),
        ("1 2 3 4\nAB*\nA\nmaximum", "line 3: '*' at place 3 of sequence A"),
        ("1 2 3 4 A AB maximum", "B (2 letters) is longer than A (1)"),
        ("1 2 3 4 AB A most", "'most'"),
        ("1 2 3 4 AB", "ends where sequence B should be"),
    ],
)
def test_a_malformed_problem_is_named(bamsift, text, complaint):
    assert complaint in bamsift.fails(
        "mutant -o out", stdin=f"1 1 1 1 A A minimum\n{text}".encode()
    )
