"""The common input must keep reaching the corners that the other tests count on."""

from helpers import read_bam
from helpers.reads import EVERY_TAG


def test_samtools_reads_what_the_helpers_write(samtools, sample):
    assert read_bam(samtools("view -b", sample.path).stdout).records == sample.records


def test_sample_covers_the_format(sample):
    aligned = [record for record in sample.records if record.aligned]
    assert {op for record in aligned for _, op in record.cigar} == set("MIDNSHP=X")
    assert {name for record in aligned for name in record.tags} >= set(EVERY_TAG)
    assert {base for record in aligned for base in record.seq} >= set("=NR")
    assert {min(len(record.seq), 513) for record in aligned} >= {0, 1, 513}
    assert any(record.cigar_in_tag for record in aligned)
    assert any(record.end > len(sample.reference_of(record)) for record in aligned)
    assert any(record.position == 0 and record.cigar[0][1] == "S" for record in aligned)
