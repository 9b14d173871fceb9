"""Sorted pairs in read groups, within what every version of samtools stats reads alike."""

import random

from .bam import Bam
from .reads import aligned_read, random_cigar

GROUPS = {"a": "one", "b:2": "one", "<c>": "two"}  # ID: sample


def random_pair(rng, name, genome):
    contig = rng.choice([0, 0, 0, 4])
    start, group = rng.randrange(3000), rng.choice([*GROUPS, None])
    places = start, start + rng.choice([1, 30, 90, 200, 400])
    mates = []
    for place in places:
        cigar = [op for op in random_cigar(rng, rng.choice([40, 100, 151])) if op[1] not in "NP"]
        mates.append(aligned_read(name, genome, contig, place, cigar, rng, 0.02))
    flags = rng.choice([(99, 147), (163, 83), (81, 161), (65, 129)])
    size, extra = mates[1].end - start, rng.choice([0] * 8 + [0x200, 0x400])
    for read, mate, flag, sign in zip(mates, mates[::-1], flags, (1, -1), strict=True):
        read.flag, read.tlen, read.mapq = flag | extra, sign * size, rng.choice([0, 9, 60])
        read.mate_contig, read.mate_position = contig, mate.position
        read.qual = bytes(rng.choices([2, 12, 23, 37], k=len(read.seq)))
        read.tags = {"NM": ("C", rng.randrange(5))} | ({"RG": ("Z", group)} if group else {})
        read.tags["BC"] = ("Z", "".join(rng.choices("ACGTN", k=4)) + "-AC")
        read.tags["QT"] = ("Z", "".join(rng.choices("#5I", k=4)) + " II")
    return mates


def paired_bam(genome, n_pairs=700, seed=1):
    rng = random.Random(seed)
    records = [read for i in range(n_pairs) for read in random_pair(rng, f"p{i}", genome)]
    contigs = {name: len(bases) for name, bases in genome.items()}
    header = "@HD\tVN:1.6\tSO:coordinate\n"
    header += "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in contigs.items())
    header += "".join(f"@RG\tID:{group}\tSM:{sample}\n" for group, sample in GROUPS.items())
    return Bam(contigs, in_order(records), header)


def in_order(records):
    return sorted(records, key=lambda r: (r.contig < 0, r.contig, r.position))


def covered_positions(record):
    at = record.position
    for length, op in record.cigar:
        if op in "M=X":
            yield from ((record.contig, position) for position in range(at, at + length))
        at += length if op in "MDN=X" else 0
