"""The manual's definitions, a base at a time. `reference` is the bases of the record's contig."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, takewhile

from .aligners import banded_score, infix_distance, local_score, substitution

SOURCES = ("reference", "md", "nm", "cigar")
LONGEST_UNBANDED = 512


def columns(record):
    """(op, index in SEQ, position) for each base of the read or the reference, introns apart."""
    base, at = 0, record.position
    for length, op in record.cigar:
        takes_base, takes_position = op in "MIS=X", op in "MDN=X"
        for i in range(length if op in "MIDS=X" else 0):
            yield op, base + i * takes_base, at + i * takes_position
        base += length * takes_base
        at += length * takes_position


def end_clips(record, ops):
    def leading(cigar):
        return sum(n for n, op in takewhile(lambda item: item[1] in "SH", cigar) if op in ops)

    return leading(record.cigar), leading(reversed(record.cigar))


def clips_on_contig(record, contig_length, ops):
    before, after = end_clips(record, ops)
    return min(before, record.position), min(after, max(contig_length - record.end, 0))


def gap_openings(record):
    ops = (op for _, op in record.cigar if op in "MID=X")
    return sum(op in "ID" for op, _ in groupby(ops))


def compare_by(source, record, reference):
    """(bases compared, mismatches), or None if the source cannot tell."""
    aligned = record.total("M=X")
    if source == "reference" and reference and record.seq:
        pairs = [
            (record.seq[base], reference[at])
            for op, base, at in columns(record)
            if op in "M=X" and at < len(reference)
        ]
        return len(pairs), sum(not (ours == "=" or ours == theirs != "N") for ours, theirs in pairs)
    if source == "md" and "MD" in record.tags:
        md = re.sub(r"\^[A-Z]*", " ", record.tag("MD"))
        mismatches = len(re.findall("[A-Z]", md))
        if sum(map(int, re.findall(r"\d+", md))) + mismatches == aligned:
            return aligned, mismatches
    if source == "nm" and "NM" in record.tags:
        mismatches = record.tag("NM") - record.total("ID")
        if 0 <= mismatches <= aligned:
            return aligned, mismatches
    if source == "cigar" and not record.total("M"):
        return aligned, record.total("X")
    return None


@dataclass
class Errors:
    inserted: int
    deleted: int
    clipped: int
    source: str | None = None  # if None, so is all that follows
    matches: int | None = None
    mismatches: int | None = None
    errors: int | None = None
    identity: Fraction | None = None


def count_errors(record, contig_length, reference=None, sources=SOURCES, clips="SH"):
    clipped = sum(clips_on_contig(record, contig_length, clips))
    counts = Errors(record.total("I"), record.total("D"), clipped)
    for source in sources:
        if found := compare_by(source, record, reference):
            counts.source, counts.mismatches, counts.matches = source, found[1], found[0] - found[1]
            counts.errors = counts.mismatches + counts.inserted + counts.deleted
            if whole := counts.matches + counts.errors:
                counts.identity = Fraction(counts.matches, whole)
            break
    return counts


def resolved_seq(record, reference):
    seq = list(record.seq)
    for op, base, at in columns(record) if "=" in seq else ():
        if op in "M=X" and seq[base] == "=" and at < len(reference):
            seq[base] = reference[at]
    return "".join(seq).replace("=", "N")


def window(record, reference, before, after):
    """The span without introns, and so many bases more on each side as the contig has."""
    inside = (at for op, _, at in columns(record) if op in "MD=X")
    positions = [*range(record.position - before, record.position), *inside]
    positions += range(record.end, record.end + after)
    return "".join(reference[at] for at in positions if 0 <= at < len(reference))


def within_edits(record, reference, limit, count_clips=False):
    """`limit` is as --max-edits takes it."""
    soft_before, soft_after = end_clips(record, "S")
    before, after = clips_on_contig(record, len(reference), "S" if count_clips else "")
    seq = resolved_seq(record, reference)
    judged = seq[soft_before - before : len(seq) - soft_after + after]
    edits = math.floor(Fraction(limit[:-1]) * len(judged) / 100) if "%" in limit else int(limit)
    return infix_distance(judged, window(record, reference, before + edits, after + edits)) <= edits


def own_path_score(record, reference, scoring):
    """The best stretch of the record's own alignment, which leaves out its clips."""
    seq, best, score, previous = resolved_seq(record, reference), 0, 0, None
    for op, base, at in columns(record):
        if op in "ID":
            score -= scoring[3] + (scoring[2] if op != previous else 0)
        elif op != "S" and at < len(reference):
            score += substitution(scoring, seq[base], reference[at])
        score, previous = max(score, 0), op
        best = max(best, score)
    return best


def band_rows(record, first_column, band):
    """For each base of SEQ, the window's columns within `band` of the cells its path crosses."""
    rows, column = [], first_column
    for op, _, _ in columns(record):
        column += op != "I"
        if op != "D":
            rows.append([column - 1, column - 1])
        elif rows:
            rows[-1][1] = column - 1
    return [range(first - band, last + band + 1) for first, last in rows]


def rescore(record, reference, scoring=(1, 4, 6, 1), flank=16, band=100):
    """(score, gain)"""
    before, after = end_clips(record, "S")
    seq = resolved_seq(record, reference)
    target = window(record, reference, before + flank, after + flank)
    if len(seq) <= LONGEST_UNBANDED:
        score = local_score(seq, target, scoring)
    else:
        first_column = min(before + flank, record.position) - before
        score = banded_score(seq, target, scoring, band_rows(record, first_column, band))
    return score, score - own_path_score(record, reference, scoring)
