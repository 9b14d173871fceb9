"""Past a limit of the manual, a refusal that names it, within a gigabyte of memory."""

import resource
import struct
import subprocess

import pytest

from helpers import EOF_BLOCK, Bam, Record, bgzf, bgzf_block, parse_cigar, read_bam

HEADER = Bam({"a": 10}, []).encode()
SAM_LINE = b"r\t4\t*\t0\t0\t*\t*\t0\t0\tA\t*\n"


def endless(start):
    """A gigabyte without a line break."""
    return bgzf_block(start) + bgzf_block(b"A" * 65280) * 17000 + EOF_BLOCK


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def cram_claiming(size):
    """The first container's header, with one landmark, and its first block's."""
    itf8 = bytes([0xF0 | size >> 28, *(size >> 4 & 0xFFFFFF).to_bytes(3, "big"), size & 15])
    container = words(300) + bytes([0, 0, 0, 0, 0, 0, 1, 1, 0]) + words(0)
    return b"CRAM\3\0" + bytes(20) + container + bytes([1, 0, 0, 0x81, 0]) + itf8 + bytes(300)


@pytest.fixture
def capped(bamsift, sanitized, tmp_path):
    def limit():
        if not sanitized:  # a sanitizer reserves terabytes
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    def run(command):
        return subprocess.run(
            bamsift.command(command, "--device cpu -@ 1"),
            cwd=tmp_path,
            env=bamsift.variables(),
            capture_output=True,
            text=True,
            preexec_fn=limit,
            check=False,
        )

    (tmp_path / "ref.fa").write_text(">a\nACGTACGTAC\n")
    (tmp_path / "sound.bam").write_bytes(bgzf(HEADER))
    return run


CASES = {
    "record": ("sort -o out in", lambda: bgzf(HEADER + words((128 << 20) + 1)), "limit of 128 MB"),
    "header": ("flagstat in", lambda: bgzf(b"BAM\1" + words(2**32 - 1)), "limit of 2 GB"),
    "contigs": ("flagstat in", lambda: bgzf(b"BAM\1" + words(0, 2**31 - 1)), "limit of 100000000"),
    "contig name": ("flagstat in", lambda: bgzf(b"BAM\1" + words(0, 1, 2**31 - 1)), "the header"),
    "sam line": ("view in", lambda: endless(b"@CO\t\n" + SAM_LINE * 2), "limit of 512 MB"),
    "first sam line": ("view in", lambda: endless(SAM_LINE[:-1]), "limit of 512 MB"),
    "header line": ("view in", lambda: endless(b"@HD\tVN:1.6\n@CO\t"), "line 2: longer than"),
    "plain header line": ("view in", lambda: b"@CO\t" + b"A" * (64 << 20), "limit of 64 MB"),
    "cram header": ("view in", lambda: cram_claiming(2**31 - 1), f"{2**31 - 1} bytes is past"),
    "fastq": ("qc -o qc in", lambda: endless(b"@r\n"), "limit of 64 MB"),
    "bed line": ("view -L in sound.bam", lambda: endless(b"a"), "limit of 64000000"),
    "name": ("view -N in sound.bam", lambda: endless(b"a"), "limit of 64000000"),
    "pair": ("align in", lambda: endless(b"A"), "limit of"),
    "problem": ("mutant in", lambda: endless(b"1 1 1 1 "), "limit of"),
    "index": ("view -X sound.bam in a", lambda: b"BAI\1" + words(1, 1, 0, 2**31 - 1), "index"),
    "threads": ("flagstat -@ 1025 sound.bam", bytes, "to 1024"),
}


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit(capped, tmp_path, case):
    command, content, named = CASES[case]
    (tmp_path / "in").write_bytes(content())
    result = capped(command)
    assert result.returncode == (2 if case == "threads" else 1)
    assert named in result.stderr
    assert result.stderr.count("\n") == 1


def test_too_many_records_of_one_name_to_mark(bamsift, tmp_path):
    block = bgzf_block(Record("*", 0, 0, 5, 60, [(1, "M")]).encode() * 1000)
    (tmp_path / "in.bam").write_bytes(bgzf_block(HEADER) + block * 4100 + EOF_BLOCK)
    command = "filter --mark-duplicates --batch-size 1M -o out.bam in.bam"
    assert "limit of 4000000" in bamsift.fails(command)


LONGEST = 2**28 - 1


@pytest.mark.parametrize(
    ("cigar", "seq"),
    [(f"2M{LONGEST}D2M", "ACGT"), (f"2M{f'{LONGEST}N' * 7}2M", "ACGT"), (f"{LONGEST}M" * 7, "")],
    ids=["deletion", "introns", "no bases"],
)
def test_a_tiny_record_with_a_huge_span(capped, tmp_path, cigar, seq):
    record = Record("r", 0, 0, 0, 9, parse_cigar(cigar), seq)
    Bam({"a": 2**31 - 1}, [record]).write(tmp_path / "in.bam")
    command = "filter in.bam --reference ref.fa --ignore-reference-length --rescore --traceback "
    command += "--mark-duplicates --sort coordinate --write-index --qc qc -o out.bam"
    assert capped(command).returncode == 0
    assert [r.cigar for r in read_bam(tmp_path / "out.bam").records] == [record.cigar]


def test_a_list_that_was_cut_between_blocks(bamsift, tmp_path):
    (tmp_path / "cut.bed.gz").write_bytes(bgzf_block(b"a\t1\t5\n"))
    assert "cut short" in bamsift.fails("view -L cut.bed.gz", stdin=bgzf(HEADER))
