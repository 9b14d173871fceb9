"""Writes the text that snake, align and mutant are timed on."""

import random
from collections.abc import Callable
from pathlib import Path

# Python makes pairs slowly, so a larger file repeats these.
MOST_DISTINCT = 100_000


def bases(rng: random.Random, length: int) -> str:
    return "".join(rng.choices("ACGT", k=length))


def mutated(rng: random.Random, text: str, edits: int, gap_share: float) -> str:
    letters = list(text)
    for at in rng.sample(range(len(letters)), edits):
        gaps = ["", letters[at] + bases(rng, 1)]
        others = [base for base in "ACGT" if base != letters[at]]
        letters[at] = rng.choice(gaps if rng.random() < gap_share else others)
    return "".join(letters)


def candidate(rng: random.Random) -> str:
    """A place that a mapper's seed proposes, and the read. About a third are within five edits."""
    place = bases(rng, 140)
    edits = rng.choice([rng.randint(0, 5), rng.randint(4, 15), rng.randint(10, 40)])
    return f"{place[:100]}\t{mutated(rng, place, edits * 14 // 10, 0.1)[:100]}\n"


def window(rng: random.Random) -> str:
    """A read of 150 bases with 2% errors, after the 182 bases around it."""
    place = bases(rng, 182)
    return f"{place}\t{mutated(rng, place[16:], rng.randint(0, 6), 0.1)[:150]}\n"


def long_pair(rng: random.Random) -> str:
    place = bases(rng, 100_000)
    return f"{place}\t{mutated(rng, place, 5000, 0.6)}\n"


def problem(rng: random.Random) -> str:
    a, b = ("".join(rng.choices("ACDEFGHIKLMNPQRSTVWY", k=n)) for n in (1_000_000, 100_000))
    return f"2.5 1 1.3 0.2\n{a}\n{b}\nmaximum\n"


# For each field of a job: what makes an item, and how many there are for each read (0 for one).
TEXTS: dict[str, tuple[Callable[[random.Random], str], float]] = {
    "candidates": (candidate, 1.5),
    "windows": (window, 0.5),
    "long_pair": (long_pair, 0),
    "problem": (problem, 0),
}


def write_text(path: Path, field: str, reads: int, seed: int) -> None:
    make, share = TEXTS[field]
    rng, count = random.Random(seed), max(int(reads * share), 1)
    items = [make(rng).encode() for _ in range(min(count, MOST_DISTINCT))]
    block = b"".join(items)
    with path.open("wb") as file:
        for _ in range(count // len(items)):
            file.write(block)
        file.writelines(items[: count % len(items)])
