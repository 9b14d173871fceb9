"""BAM in every layout, and SAM, through files and pipes."""

import gzip
import os
import random
import signal
import struct
import subprocess

import pytest

from helpers import EOF_BLOCK, Bam, Record, bgzf, bgzf_block, read_bam, split_blocks


def ragged_blocks(data, make_block):
    """Blocks of any size, down to those that cut a length word into single bytes."""
    rng, blocks, at = random.Random(1), [], 0
    while at < len(data):
        size = rng.choice([1, 2, 3, 35, 300, 5000, 40000]) if at else 1000
        blocks.append(make_block(data[at : at + size]))
        at += size
    return b"".join(blocks) + EOF_BLOCK


def with_subfields(data):
    """htslib reads the header, and takes only plain blocks for BGZF."""
    if data.startswith(b"BAM\1"):
        return bgzf_block(data)
    return bgzf_block(data, before=b"AB\3\0BC\2", after=b"YZ\0\0")


LAYOUTS = {
    "full blocks": lambda data: bgzf(data, size=65536),
    "stored blocks": lambda data: bgzf(data, level=0),
    "empty blocks": lambda data: ragged_blocks(data, lambda part: bgzf_block(part) + EOF_BLOCK),
    "extra subfields": lambda data: ragged_blocks(data, with_subfields),
    "plain gzip": lambda data: gzip.compress(data, 1),
    "uncompressed": bytes,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_of_bam_is_read(bamsift, sample, tmp_path, layout):
    plain = sample.bam.encode()
    packed = LAYOUTS[layout](plain)
    (tmp_path / "in.bam").write_bytes(packed)
    assert gzip.decompress(bamsift("filter --no-PG -u in.bam").stdout) == plain
    piped = bamsift("filter --no-PG -u --batch-size 9K", stdin=packed)
    assert gzip.decompress(piped.stdout) == plain


def test_records_far_larger_than_a_batch(bamsift, sample, tmp_path):
    # The array holds whole records, which a search for record boundaries could take for real.
    decoys = list(b"".join(record.encode() for record in sample.records[:1000]))
    giant = Record("giant", 4, tags={"XB": ("BC", decoys)})
    bam = Bam(sample.bam.contigs, [giant, *sample.records[:50], giant, giant])
    bam.write(tmp_path / "in.bam")
    for options in ("", "--batch-size 1"):
        assert gzip.decompress(bamsift("filter --no-PG in.bam", options).stdout) == bam.encode()


def test_a_wrong_bin_and_an_unterminated_name_are_repaired(bamsift):
    record = Record("name", 0, 0, 70000, 9, [(4, "M")], "ACGT")
    odd = bytearray(record.encode())
    odd[14:16], odd[40] = b"\0\0", ord("X")
    output = bamsift("filter", stdin=bgzf(Bam({"a": 99999}, []).encode() + odd)).stdout
    record.name = "nameX"
    assert read_bam(output).records == [record]


@pytest.mark.parametrize("contigs", [{}, {"a": 100}])
def test_no_records_give_every_output(bamsift, samtools, tmp_path, contigs):
    Bam(contigs, []).write(tmp_path / "in.bam")
    bamsift("filter --tag-errors --sort coordinate --write-index --qc qc -o out.bam in.bam")
    assert read_bam(tmp_path / "out.bam").records == []
    assert (tmp_path / "qc.flagstat").read_text() == samtools.text("flagstat in.bam")
    assert samtools.lines("idxstats out.bam")[-1] == "*\t0\t0\t0"
    assert (tmp_path / "out.bam.csi").exists()


def test_higher_levels_give_smaller_files(bamsift, samtools, sample):
    options = ("-u", "--level 1", "", "--level 9")
    files = [bamsift("filter --no-PG", option, sample.path).stdout for option in options]
    assert {gzip.decompress(file) for file in files} == {sample.bam.encode()}
    assert len(files[0]) > len(sample.bam.encode()) > len(files[1]) > len(files[2]) > len(files[3])
    assert int(samtools("view -c -", stdin=files[2]).stdout) == len(sample.records)


def test_blocks_end_between_records(bamsift, sample):
    output = bamsift("filter --batch-size 50K", sample.path).stdout
    _, *blocks, _ = map(gzip.decompress, split_blocks(output))
    assert len(blocks) > 5
    for block in blocks:
        at = 0
        while at < len(block):
            at += 4 + struct.unpack_from("<I", block, at)[0]
        assert at == len(block) <= 65280


def test_the_header_gains_a_pg_line(bamsift, sample):
    text = read_bam(bamsift("filter -q 7", sample.path).stdout).text
    (added,) = set(text.splitlines()) - set(sample.bam.text.splitlines())
    fields = dict(field.split(":", 1) for field in added.split("\t")[1:])
    assert added.startswith("@PG\t")
    assert (fields["ID"], fields["PP"]) == ("bamsift", "aligner")
    assert fields["VN"] == bamsift.lines("version")[0].split()[-1]
    assert fields["CL"].endswith(f"filter -q 7 {sample.path}")


def test_sam_is_written_as_samtools_writes_it(bamsift, samtools, sample, tmp_path):
    wanted = samtools("view -h --no-PG", sample.path).stdout
    assert bamsift("filter --no-PG -O sam", sample.path).stdout == wanted
    bamsift("filter --no-PG -o out.sam.gz", sample.path)
    assert gzip.decompress((tmp_path / "out.sam.gz").read_bytes()) == wanted


def test_sam_is_read_as_samtools_reads_it(bamsift, samtools, sample, tmp_path):
    text = samtools("view -h --no-PG", sample.path).stdout
    wanted = read_bam(samtools("view -b --no-PG -", stdin=text).stdout).records
    (tmp_path / "dos.sam").write_bytes(text.replace(b"\n", b"\r\n").rstrip())
    (tmp_path / "in.sam.gz").write_bytes(bgzf(text))
    assert read_bam(bamsift("filter --batch-size 40K -", stdin=text).stdout).records == wanted
    for name in ("dos.sam", "in.sam.gz"):
        assert read_bam(bamsift("filter", name).stdout).records == wanted


def test_a_closed_pipe_ends_the_run_and_leaves_no_file(bamsift, sample, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = bamsift.command("filter --per-read reads.tsv", sample.path)
    status = subprocess.call(command, stdout=writing, cwd=tmp_path, env=bamsift.variables())
    os.close(writing)
    assert status == -signal.SIGPIPE
    assert list(tmp_path.iterdir()) == []
