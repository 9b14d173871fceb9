"""A seeded random genome, and reads on it that use every corner of the format."""

import itertools
import random
from dataclasses import dataclass
from pathlib import Path

from .bam import Bam, Record

# The third contig crosses the first boundary between the pieces in which a reference is loaded.
CONTIG_LENGTHS = {"chr1": 30001, "tiny": 61, "long": 1100000, "bare": 500, "chr2": 9000}
PIECE_BOUNDARY = (1 << 20) - 30064
TO_BASES = bytes(b"ACGT"[byte % 4] for byte in range(256))

EVERY_TAG = {
    "XA": ("A", "!"),
    "Xc": ("c", -128),
    "XC": ("C", 255),
    "Xs": ("s", -32768),
    "XS": ("S", 65535),
    "Xi": ("i", -(2**31)),
    "XI": ("I", 2**32 - 1),
    "Xf": ("f", -1.5),
    "XZ": ("Z", "NMC ymC look like tags"),
    "XE": ("Z", ""),
    "XH": ("H", "1AE301"),
    "Bc": ("Bc", [-1, 0, 1]),
    "BE": ("BC", []),
    "Bs": ("Bs", [-300]),
    "BS": ("BS", [0, 65535]),
    "Bi": ("Bi", [-70000, 5]),
    "BI": ("BI", [2**32 - 1]),
    "Bf": ("Bf", [0.25, 8.0]),
    # Left by an earlier run, or by another tool.
    "ym": ("C", 200),
    "yp": ("Z", "stale"),
    "ys": ("S", 9999),
}


def random_bases(rng, count):
    return rng.randbytes(count).translate(TO_BASES).decode()


def random_genome(seed=1):
    """name: bases. chr1 has ambiguous bases and a tandem repeat."""
    rng = random.Random(seed)
    genome = {name: random_bases(rng, length) for name, length in CONTIG_LENGTHS.items()}
    bases = list(genome["chr1"])
    bases[5000:5040] = "N" * 40
    bases[8000:8600] = "CAG" * 200
    for position in rng.sample(range(len(bases)), 60):
        bases[position] = rng.choice("NRYKM")
    genome["chr1"] = "".join(bases)
    return genome


def aligned_read(name, genome, contig, position, cigar, rng=None, error_rate=0.0):
    """A read that follows its CIGAR. Half of all clips continue the reference."""
    rng = rng or random.Random(name)
    reference, at, parts = list(genome.values())[contig], position, []
    for length, op in cigar:
        if op in "M=X":
            parts.append(reference[at : at + length])
            parts.append(random_bases(rng, length - len(parts[-1])))
            if op == "X":
                parts[-2] = parts[-2].translate(str.maketrans("ACGT", "CGTA"))
        elif op in "IS":
            start = at - length if at == position else at
            true_bases = op == "S" and start >= 0 and rng.random() < 0.5
            parts.append(reference[start : start + length] if true_bases else "")
            parts.append(random_bases(rng, length - len(parts[-1])))
        at += length if op in "MDN=X" else 0
    seq = "".join(parts)
    if error_rate:
        seq = "".join(
            rng.choice("AAACCCGGGTTTNR") if rng.random() < error_rate else base for base in seq
        )
    return Record(name, 0, contig, position, 60, cigar, seq)


def random_cigar(rng, length):
    ops = rng.choice(["M", "M", "M", "====X", "MM=X"])
    cigar = []
    while length:
        op = rng.choice(ops)
        run = min(length, rng.randint(1, 3) if op == "X" else rng.choice([1, 7, 33, 90, 150]))
        cigar.append((run, op))
        length -= run
        gaps = rng.choice(["", "", "", "I", "I", "D", "D", "N", "ID", "IPI", "DND", "P"])
        for gap in gaps if length else "":
            cigar.append(
                (rng.randint(20, 900) if gap == "N" else rng.choice([1, 1, 2, 3, 19]), gap)
            )
    before, after = (rng.choice(["", "", "", "", "S", "S", "H", "HS", "SI"]) for _ in range(2))
    sizes = [1, 4, 12, 40]
    return (
        [(rng.choice(sizes), op) for op in before]
        + cigar
        + [(rng.choice(sizes), op) for op in reversed(after)]
    )


def describe_differences(record, reference):
    """MD and NM, as an aligner would write them."""
    md, edits, run, base, at = "", record.total("ID"), 0, 0, record.position
    for length, op in record.cigar:
        under = reference[at : at + length] if op in "M=XD" else ""
        if op == "D":
            md, run = f"{md}{run}^{under}", 0
        for ours, theirs in zip(record.seq[base:], under if op != "D" else "", strict=False):
            if ours == theirs != "N":
                run += 1
            else:
                md, run, edits = f"{md}{run}{theirs}", 0, edits + 1
        base += length if op in "MIS=X" else 0
        at += length if op in "MDN=X" else 0
    return f"{md}{run}", edits


def use_equals(record, reference):
    """Writes = for matching bases, as `samtools calmd -e` does."""
    seq, base, at = list(record.seq), 0, record.position
    for length, op in record.cigar:
        for i, theirs in enumerate(reference[at : at + length] if op in "M=X" else ""):
            seq[base + i] = "=" if seq[base + i] == theirs != "N" else seq[base + i]
        base += length if op in "MIS=X" else 0
        at += length if op in "MDN=X" else 0
    record.seq = "".join(seq)


def random_position(rng, contig_length, span):
    last = max(contig_length - span, 0)
    middle = PIECE_BOUNDARY - rng.randint(0, 400) if last > PIECE_BOUNDARY else min(8100, last)
    near_end = min(max(last + rng.randint(-20, 20), 0), contig_length - 1)
    anywhere = [rng.randint(0, last) for _ in range(6)]
    return rng.choice([0, min(rng.randint(0, 30), last), middle, last, near_end, *anywhere])


def random_alignment(rng, name, genome, length):
    contig = rng.choice([0] * 8 + [1] + [2] * 3 + [4] * 4)
    reference = list(genome.values())[contig]
    cigar = random_cigar(rng, length)
    span = sum(length for length, op in cigar if op in "MDN=X")
    position = random_position(rng, len(reference), span)
    error_rate = rng.choice([0, 0, 0.01, 0.03, 0.08, 0.2, 0.6])
    record = aligned_read(name, genome, contig, position, cigar, rng, error_rate)
    # A misplaced read, or one with a needless gap, has a better alignment than its own.
    if rng.random() < 0.1 and position:
        record.position -= rng.randint(1, min(position, 25))
    elif rng.random() < 0.05:
        record.cigar = [(len(record.seq), "M")]
    md, edits = describe_differences(record, reference)
    for tag in rng.choice([["NM", "MD"], ["MD", "NM"], ["NM"], ["MD"], []]):
        wrong = rng.choice([0] * 8 + [1, -2])
        record.tags[tag] = ("Z", md) if tag == "MD" else (rng.choice("sSiI"), max(edits + wrong, 0))
    if rng.random() < 0.05:
        use_equals(record, reference)
    record.cigar_in_tag = len(record.cigar) > 1 and rng.random() < 0.03
    return record


def random_record(rng, name, genome, length):
    record = random_alignment(rng, name, genome, length)
    record.mapq = rng.choice([0, 4, 5, 19, 20, 21, 60, 60, 60, 60, 255])
    odds = {0x10: 0.5, 0x100: 0.06, 0x200: 0.1, 0x400: 0.1, 0x800: 0.06, 0x1: 0.8, 0x4: 0.08}
    record.flag = sum(bit for bit, chance in odds.items() if rng.random() < chance)
    if record.flag & 1:
        record.flag |= rng.choice([0x40, 0x80]) | rng.choice([0, 0x2, 0x22, 0x22, 0x8, 0x20])
        record.mate_contig = rng.choice([record.contig] * 4 + [0, 4])
        record.mate_position, record.tlen = rng.randrange(60), rng.randint(-900, 900)
    # An unmapped read may keep its CIGAR, only a place, or nothing.
    kept = rng.choice(["cigar", "place", "nothing", "nothing"]) if record.flag & 4 else "cigar"
    if kept != "cigar":
        record.cigar, record.cigar_in_tag, record.mapq = [], False, 0
    if kept == "nothing":
        record.contig = record.position = -1
    if rng.random() < 0.03:
        record.seq, record.cigar_in_tag = "", False
    if rng.random() < 0.9:
        record.qual = bytes(rng.choices([0, 2, 12, 23, 37, 93], k=len(record.seq)))
    tags = list(record.tags.items()) + rng.sample(list(EVERY_TAG.items()), rng.choice([0, 1, 5]))
    record.tags = dict(rng.sample(tags, len(tags)))
    return record


def random_records(genome, count, seed=1, long_every=200):
    """Unsorted, with unique names of many lengths, so that fields fall on every alignment."""
    rng = random.Random(seed)
    lengths = [1, 15, 16, 17, 36, 64, 75, 100, 101, 150, 150, 150, 151, 250]
    long_lengths = itertools.cycle([513, 700, 440, 900])
    return [
        random_record(
            rng,
            f"r{i}".ljust(254 if i % 500 == 7 else rng.randrange(12), "_"),
            genome,
            next(long_lengths) if i % long_every == long_every - 1 else rng.choice(lengths),
        )
        for i in range(count)
    ]


@dataclass
class Sample:
    genome: dict
    bam: Bam
    fasta: Path
    path: Path

    @property
    def records(self):
        return self.bam.records

    def reference_of(self, record):
        return list(self.genome.values())[record.contig]


def write_sample(folder, genome, records):
    """Writes in.bam, and ref.fa with its index and every third line in lower case."""
    text, index = "", ""
    for name, bases in genome.items():
        text += f">{name} made up\n"
        index += f"{name}\t{len(bases)}\t{len(text)}\t60\t61\n"
        lines = [bases[at : at + 60] + "\n" for at in range(0, len(bases), 60)]
        text += "".join(line if i % 3 else line.lower() for i, line in enumerate(lines))
    (folder / "ref.fa").write_text(text)
    (folder / "ref.fa.fai").write_text(index)
    contigs = {name: len(bases) for name, bases in genome.items()}
    header = "@HD\tVN:1.6\tSO:unsorted\tGO:query\n"
    header += "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in contigs.items())
    bam = Bam(contigs, records, header + "@PG\tID:aligner\tPN:aligner\n@CO\tmade up\n")
    return Sample(genome, bam, folder / "ref.fa", bam.write(folder / "in.bam"))
