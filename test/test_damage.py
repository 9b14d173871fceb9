"""Damaged input gives one line that names the file, place and cause; status 1; and no output."""

import dataclasses
import re
import struct
from pathlib import Path

import pytest

from helpers import EOF_BLOCK, Bam, Record, bgzf, read_bam, split_blocks, write_sample

EVERY_OUTPUT = "filter --tag-errors --per-read reads.tsv --qc qc -o out.bam"
SOUND = Record("victim", 0, 0, 10, 60, [(4, "M")], "ACGT")


def patched(data, at, new):
    at %= len(data)
    return data[:at] + new + data[at + len(new) :]


BLOCK_DAMAGE = {
    "magic": (lambda block: patched(block, 0, b"\x1e"), "no BGZF block"),
    "block size": (lambda block: patched(block, 16, b"\5\0"), "no valid size"),
    "block type": (lambda block: patched(block, 18, b"\7"), "does not inflate"),
    "stream": (lambda block: patched(block, 3000, bytes(50)), "corrupt"),
    "checksum": (lambda block: patched(block, -8, bytes(4)), "checksum"),
    "plain size": (lambda block: patched(block, -4, struct.pack("<I", 65279)), "does not inflate"),
    "huge plain size": (lambda block: patched(block, -4, b"\xff" * 4), "64 KB"),
}


@pytest.mark.parametrize("damage", BLOCK_DAMAGE)
def test_a_corrupt_block(bamsift, sample, tmp_path, damage):
    spoil, cause = BLOCK_DAMAGE[damage]
    blocks = split_blocks(sample.path.read_bytes())
    # Whichever thread finds the later one first, the earlier is reported.
    blocks[5], blocks[8] = spoil(blocks[5]), spoil(blocks[8])
    (tmp_path / "bad.bam").write_bytes(b"".join(blocks))
    message = bamsift.fails(EVERY_OUTPUT, "--sort coordinate --write-index -@ 3 bad.bam")
    assert f"bad.bam: byte {sum(map(len, blocks[:5]))}: " in message
    assert cause in message


def changed(**fields):
    return dataclasses.replace(SOUND, **fields).encode()


def with_tag_bytes(tag):
    body = SOUND.encode()[4:] + tag
    return struct.pack("<I", len(body)) + body


RECORD_DAMAGE = {
    "small size": (patched(SOUND.encode(), 0, struct.pack("<I", 31)), "too small"),
    "huge size": (patched(SOUND.encode(), 0, struct.pack("<i", -4)), "128 MB"),
    "size past the end": (patched(SOUND.encode(), 0, struct.pack("<I", 10**7)), "ends inside"),
    "no name": (patched(SOUND.encode(), 12, b"\0"), "do not fit"),
    "many operations": (patched(SOUND.encode(), 16, b"\xff\xff"), "do not fit"),
    "negative length": (patched(SOUND.encode(), 20, struct.pack("<i", -1)), "do not fit"),
    "contig": (changed(contig=5), "not in the header"),
    "mate contig": (changed(mate_contig=-2), "not in the header"),
    "cigar": (changed(cigar=[(5, "M")]), "differ in length"),
    "cigar in tag": (changed(cigar=[(4, "M"), (1, "I")], cigar_in_tag=True), "differ in length"),
    "tag type": (with_tag_bytes(b"XX?1"), "tags"),
    "open string": (with_tag_bytes(b"MDZ4"), "tags"),
    "long array": (with_tag_bytes(b"XXBI\0\0\0\x40"), "tags"),
}


@pytest.mark.parametrize("damage", RECORD_DAMAGE)
def test_a_malformed_record(bamsift, sample, tmp_path, damage):
    bad, cause = RECORD_DAMAGE[damage]
    before = Bam(sample.bam.contigs, sample.records[:600]).encode()
    (tmp_path / "bad.bam").write_bytes(bgzf(before + bad + SOUND.encode() * 2000))
    message = bamsift.fails(EVERY_OUTPUT, "bad.bam")
    assert re.search(r"bad\.bam: record 601\b", message)
    assert cause in message


@pytest.mark.parametrize("through", ["file", "pipe"])
@pytest.mark.parametrize(
    "size", [0, 10, 200, 100000, -len(EOF_BLOCK), -1], ids=lambda size: f"cut at {size}"
)
def test_a_cut_file(bamsift, sample, tmp_path, through, size):
    data = sample.path.read_bytes()[:size]
    (tmp_path / "cut.bam").write_bytes(data)
    if through == "file":
        assert "cut.bam: " in bamsift.fails(EVERY_OUTPUT, "cut.bam")
    else:
        assert "standard input: " in bamsift.fails(EVERY_OUTPUT, stdin=data)


def test_only_a_missing_end_can_be_ignored(bamsift, sample):
    blocks = split_blocks(sample.path.read_bytes())
    output = bamsift("filter --ignore-missing-eof", stdin=b"".join(blocks[:-1])).stdout
    assert read_bam(output).records == sample.records
    message = bamsift.fails("flagstat --ignore-missing-eof", stdin=b"".join(blocks[:-2]))
    assert "ends inside the record" in message


def test_a_failed_run_spares_an_older_file_and_ends_no_stream(bamsift, sample, tmp_path):
    cut = sample.path.read_bytes()[:-5000]
    (tmp_path / "out.bam").write_text("older")
    bamsift.fails("filter -o out.bam", stdin=cut)
    assert (tmp_path / "out.bam").read_text() == "older"
    streamed = bamsift("filter", stdin=cut, status=1).stdout
    assert streamed
    assert not streamed.endswith(EOF_BLOCK)


def test_damaged_sam(bamsift):
    text = b"@SQ\tSN:a\tLN:99\n" + b"r\t0\ta\t1\t9\t4M\t*\t0\t0\tACGT\tIIII\tNM:i:10\n" * 2
    assert "line 3: " in bamsift.fails(EVERY_OUTPUT, stdin=text[:-2])
    assert "line 4: " in bamsift.fails(EVERY_OUTPUT, stdin=text + b"r\t0\ta\n")
    assert "line 2: " in bamsift.fails(EVERY_OUTPUT, stdin=text.replace(b"4M", b"5M"))


def test_cut_cram(bamsift, samtools, sample, tmp_path):
    Bam(sample.bam.contigs, [SOUND] * 500).write(tmp_path / "in.bam")
    data = samtools("view -O cram,version=3.0 in.bam -T", sample.fasta).stdout
    end_marker_size = 38
    for lost in (end_marker_size, end_marker_size + 30):
        (tmp_path / "cut.cram").write_bytes(data[:-lost])
        assert "cut.cram: " in bamsift.fails(EVERY_OUTPUT, "cut.cram -T", sample.fasta)
        message = bamsift.fails(EVERY_OUTPUT, "-T", sample.fasta, stdin=data[:-lost])
        assert "standard input: " in message


def test_files_that_cannot_be_used(bamsift, sample, tmp_path):
    assert "absent.bam: " in bamsift.fails("flagstat absent.bam")
    assert "not BAM" in bamsift.fails("flagstat", sample.fasta)
    assert "absent.fa: " in bamsift.fails(EVERY_OUTPUT, "--reference absent.fa", sample.path)
    assert "absent/qc" in bamsift.fails("filter -o out.bam --qc absent/qc", sample.path)
    assert "/dev/full: " in bamsift.fails("filter --qc qc -o", Path("/dev/full"), sample.path)
    sample.bam.write(tmp_path / "in.bam")
    assert "also an input" in bamsift.fails("filter -o in.bam in.bam")


def test_a_reference_with_another_length(bamsift, sample, tmp_path):
    write_sample(tmp_path, {**sample.genome, "chr2": sample.genome["chr2"][:5000]}, [])
    command = ("filter --rescore --band 5 --reference ref.fa -o out.bam", sample.path)
    assert "contig chr2 has 5000 bases" in bamsift.fails(*command)
    bamsift(*command, "--ignore-reference-length")
    records = [r for r in read_bam(tmp_path / "out.bam").records if r.aligned and r.seq]
    assert all(r.tag("ys") is not None for r in records)
    assert {r.tag("ys") for r in records if r.contig == 4 and r.position > 5100} == {0}


def test_a_reference_without_a_contig(bamsift, sample, tmp_path):
    write_sample(tmp_path, {n.replace("chr2", "2"): b for n, b in sample.genome.items()}, [])
    command = ("filter --rescore --band 5 --reference ref.fa -o out.bam", sample.path)
    assert "contig chr2 is not in ref.fa, which has 2" in bamsift.fails(*command)
    bamsift(*command, "--ignore-missing-contigs")
    records = [r for r in read_bam(tmp_path / "out.bam").records if r.aligned and r.seq]
    assert {r.contig for r in records if r.tag("ys") is None} == {4}


@pytest.mark.parametrize("text", [b"", b">a\rACGT\r", b">a\nAC\nGT\r\nAC\n"])
def test_a_reference_that_cannot_be_indexed_says_what_is_needed(bamsift, sample, tmp_path, text):
    (tmp_path / "odd.fa").write_bytes(text)
    assert "all end in LF" in bamsift.fails("stats -r odd.fa", sample.path)
