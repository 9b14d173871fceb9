"""What the tests share: BAM in code, random reads, and running the programs."""

from .bam import EOF_BLOCK, Bam, Record, bgzf, bgzf_block, parse_cigar, read_bam, split_blocks
from .programs import Program, read_summary, read_table
from .reads import Sample, aligned_read, random_genome, random_records, write_sample

__all__ = [
    "EOF_BLOCK",
    "Bam",
    "Program",
    "Record",
    "Sample",
    "aligned_read",
    "bgzf",
    "bgzf_block",
    "parse_cigar",
    "random_genome",
    "random_records",
    "read_bam",
    "read_summary",
    "read_table",
    "split_blocks",
    "write_sample",
]
