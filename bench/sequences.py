"""Writes the text that snake, align and mutant are timed on, and piles of duplicates."""

import random
from collections.abc import Callable, Iterator
from itertools import repeat
from pathlib import Path

# Python makes pairs slowly, so a larger file repeats these.
MOST_DISTINCT = 20_000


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


def fasta_of(column: int) -> Callable[[random.Random], str]:
    return lambda rng: f">s\n{window(rng).split()[column]}\n"


# For each field of a job: what makes an item, and how many there are for each read (0 for one).
ITEMS: dict[str, tuple[Callable[[random.Random], str], float]] = {
    "candidates": (candidate, 1.5),
    "windows": (window, 0.5),
    "window_places": (fasta_of(0), 0.5),
    "window_reads": (fasta_of(1), 0.5),
    "long_pair": (long_pair, 0),
}
TEXTS = (*ITEMS, "problem", "piled", "spread")


def count_items(field: str, reads: int) -> int:
    return max(int(reads * ITEMS[field][1]), 1)


def items(rng: random.Random, field: str, reads: int) -> Iterator[str]:
    count = count_items(field, reads)
    distinct = [ITEMS[field][0](rng) for _ in range(min(count, MOST_DISTINCT))]
    yield from repeat("".join(distinct), count // len(distinct))
    yield from distinct[: count % len(distinct)]


def problem(rng: random.Random, reads: int) -> Iterator[str]:
    """For 20 M reads, a million letters against 100,000."""
    yield "2.5 1 1.3 0.2\n"
    for length in (1_000_000, min(reads // 200 + 1, 500_000)):
        yield "".join(rng.choices("ACDEFGHIKLMNPQRSTVWY", k=length)) + "\n"
    yield "maximum\n"


def pile(rng: random.Random, step: int) -> Iterator[str]:
    """SAM with a million single reads, each `step` bases after the last."""
    yield "@SQ\tSN:chr1\tLN:100000000\n"
    rest = f"60\t50M\t*\t0\t0\t{bases(rng, 50)}\t{'F' * 50}\n"
    yield from (f"r{i}\t0\tchr1\t{1 + i * step}\t{rest}" for i in range(1_000_000))


def write_text(path: Path, field: str, reads: int, seed: int) -> None:
    rng = random.Random(seed)
    with path.open("w") as file:
        if field in ITEMS:
            file.writelines(items(rng, field, reads))
        elif field == "problem":
            file.writelines(problem(rng, reads))
        else:
            file.writelines(pile(rng, 0 if field == "piled" else 50))
