"""Random FASTQ, and the ways that people save it."""

import gzip
import random
from dataclasses import dataclass, replace
from itertools import pairwise

from .bam import bgzf

COMPLEMENTS = str.maketrans("ACGTMKRYVBHD", "TGCAKMYRBVDH")
ADAPTERS = {
    "illumina_universal": "AGATCGGAAGAG",
    "illumina_small_rna_3": "TGGAATTCTCGG",
    "illumina_small_rna_5": "GATCGTCGGACT",
    "nextera": "CTGTCTCTTATA",
    "poly_a": "A" * 12,
    "poly_g": "G" * 12,
}


def reverse_complement(bases):
    return bases.translate(COMPLEMENTS)[::-1]


@dataclass(frozen=True)
class Read:
    name: str
    seq: str
    qual: str
    comment: str = ""

    @property
    def scores(self):
        return [ord(letter) - 33 for letter in self.qual]

    def text(self, width=None, plus="+"):
        def lines(letters):
            step = width or len(letters) or 1
            return "\n".join(letters[at : at + step] for at in range(0, len(letters), step))

        return f"@{self.name}{self.comment}\n{lines(self.seq)}\n{plus}\n{lines(self.qual)}\n"


def random_read(rng, name, length):
    """Its qualities take in @ and +, which is what makes FASTQ hard to split."""
    seq = "".join(rng.choices("ACGTN", (25, 25, 25, 25, rng.choice((0, 0, 3))), k=length))
    for _ in range(rng.choice((0, 0, 1, 3))):
        at = rng.randrange(length + 1)
        seq = (seq[:at] + rng.choice(list(ADAPTERS.values())) + seq[at + 12 :])[:length]
    alphabet = rng.choice(("@+", "!#+5?@I~", "FFFF:,", "#$%&"))
    comment = rng.choice(("", " 1:N:0:ACGT", "\tsome words"))
    return Read(name, seq, "".join(rng.choices(alphabet, k=length)), comment)


def random_reads(count, seed=1, lengths=(0, 1, 15, 16, 17, 75, 150, 151, 320, 321, 1500)):
    rng = random.Random(seed)
    numbers = rng.sample(range(10 * count), count)
    return [random_read(rng, f"run:{number}", rng.choice(lengths)) for number in numbers]


def random_mates(firsts, seed=2, **options):
    others = random_reads(len(firsts), seed, **options)
    return [replace(other, name=first.name) for first, other in zip(firsts, others, strict=True)]


def as_text(reads, **options):
    return "".join(read.text(**options) for read in reads).encode()


def interleave(firsts, seconds):
    return [read for pair in zip(firsts, seconds, strict=True) for read in pair]


def write_fastq(path, reads):
    path.write_bytes(as_text(reads))
    return path


def members(text):
    """Cut anywhere, with an empty member among them."""
    cuts = (0, len(text) // 3, len(text) // 3, len(text) // 2, len(text))
    return b"".join(gzip.compress(text[a:b], 1) for a, b in pairwise(cuts))


CODINGS = {
    "plain": lambda text: text,
    "gzip": lambda text: gzip.compress(text, 1),
    "members": members,
    "padded": lambda text: gzip.compress(text, 1) + bytes(700),
    "bgzf": bgzf,
    "bgzf-then-gzip": lambda text: bgzf(text[:999]) + gzip.compress(text[999:], 1),
}
