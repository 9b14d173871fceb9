"""--max-edits, against edlib."""

import random

import pytest

from helpers import aligned_read, read_bam, write_sample
from helpers.definitions import within_edits


def names_kept(bamsift, sample, *options):
    output = bamsift("filter --reference", sample.fasta, sample.path, *options).stdout
    return [record.name for record in read_bam(output).records]


def names_within(sample, limit, count_clips=False):
    return [
        record.name
        for record in sample.records
        if record.aligned
        and (
            not record.seq or within_edits(record, sample.reference_of(record), limit, count_clips)
        )
    ]


@pytest.mark.parametrize("count_clips", [False, True])
@pytest.mark.parametrize("limit", ["0", "4", "10%", "27.5%", "70"])
def test_max_edits_equals_edlib(bamsift, sample, limit, count_clips):
    wanted = names_within(sample, limit, count_clips)
    assert 100 < len(wanted) < sum(record.aligned for record in sample.records)
    clips = "--count-clips" if count_clips else ""
    assert names_kept(bamsift, sample, "--max-edits", limit, clips) == wanted


def test_the_limit_ignores_where_mismatches_come_from(bamsift, sample):
    kept = names_kept(bamsift, sample, "--max-edits 4 --mismatches-from nm")
    assert kept == names_within(sample, "4")


def test_deletions_longer_than_the_limit(bamsift, genome, tmp_path):
    """A short arm past a long deletion can cost less as mismatches, on a far diagonal."""
    rng = random.Random(1)
    records = [
        aligned_read(f"{left}M{gap}D{right}M", genome, 4, rng.randrange(8000), cigar)
        for arm in range(1, 16)
        for gap in (4, 5, 6, 11, 40, 300)
        for left, right in ((arm, 100), (100, arm))
        for cigar in [[(left, "M"), (gap, "D"), (right, "M")]]
    ]
    sample = write_sample(tmp_path, genome, records)
    kept = names_kept(bamsift, sample, "--max-edits 5")
    assert kept == names_within(sample, "5")
    assert {"5M300D100M", "100M300D5M", "15M5D100M"} <= set(kept)
    assert not {"15M300D100M", "100M300D15M"} & set(kept)
