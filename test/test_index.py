"""index: the same bytes as samtools, however the blocks are cut."""

import gzip
import os

import pytest

from helpers import Bam, Record, bgzf


@pytest.fixture
def sorted_bam(samtools, sample, tmp_path):
    samtools("sort -o in.bam", sample.path)
    return tmp_path / "in.bam"


def contents(path):
    return gzip.decompress(path.read_bytes()) if path.suffix != ".bai" else path.read_bytes()


@pytest.mark.parametrize("block_size", [None, 65280, 997, 100])
@pytest.mark.parametrize(("options", "ending"), [("", "bai"), ("-c", "csi"), ("-m 10", "csi")])
@pytest.mark.parametrize("batch", [3000], indirect=True)
def test_the_index_is_samtools(
    bamsift, samtools, sorted_bam, tmp_path, block_size, options, ending, batch
):
    if block_size:
        sorted_bam.write_bytes(bgzf(gzip.decompress(sorted_bam.read_bytes()), block_size))
    samtools("index", options, f"in.bam wanted.{ending}")
    for batches in ("", batch):
        bamsift("index in.bam", options, batches)
        assert contents(tmp_path / f"in.bam.{ending}") == contents(tmp_path / f"wanted.{ending}")


def test_the_index_of_a_sort_is_samtools(bamsift, samtools, sample, tmp_path):
    bamsift("sort --write-index -o out.bam##idx##got.bai", sample.path)
    samtools("index out.bam wanted.bai")
    assert contents(tmp_path / "got.bai") == contents(tmp_path / "wanted.bai")


def test_every_way_to_name_the_index(bamsift, samtools, sorted_bam, tmp_path):
    (tmp_path / "copy.bam").write_bytes(sorted_bam.read_bytes())
    samtools("index in.bam wanted.bai")
    bamsift("index -M in.bam copy.bam")
    bamsift("index in.bam second.bai")
    bamsift("index in.bam second.bai")
    bamsift("index -o piped.bai -", stdin=sorted_bam.read_bytes())
    for name in ("in.bam.bai", "copy.bam.bai", "second.bai", "piped.bai"):
        assert contents(tmp_path / name) == contents(tmp_path / "wanted.bai")
    assert "-M" in bamsift.fails("index in.bam copy.bam", status=2)
    assert "also an input" in bamsift.fails("index -o in.bam in.bam")


@pytest.mark.parametrize(("name", "ending"), [("in.cram", "crai"), ("in.sam.gz", "bai")])
def test_other_formats(bamsift, samtools, sample, tmp_path, name, ending):
    records = [Record(f"r{i}", 0, 0, 9 * i, 0, [(4, "M")], "ACGT") for i in range(3000)]
    Bam(sample.bam.contigs, records).write(tmp_path / "in.bam")
    samtools(f"view -h -o {name} in.bam -T", sample.fasta)
    samtools(f"index {name} wanted.{ending}")
    bamsift("index -@ 0", name)
    assert contents(tmp_path / f"{name}.{ending}") == contents(tmp_path / f"wanted.{ending}")


def test_a_long_contig_gets_csi(bamsift, samtools, tmp_path):
    records = [Record(f"r{at}", 0, 0, at, 0, [(10, "M")]) for at in (5, 2**29 + 5, 2**30 - 20)]
    Bam({"long": 2**30}, records).write(tmp_path / "in.bam")
    assert "CSI" in bamsift.fails("index -b in.bam")
    bamsift("index in.bam")
    assert (tmp_path / "in.bam.csi").exists()
    assert samtools.text("view -c in.bam long:536870000-") == "2\n"


def test_no_records(bamsift, samtools, tmp_path):
    Bam({"chr1": 100}, []).write(tmp_path / "in.bam")
    samtools("index in.bam wanted.bai")
    bamsift("index in.bam")
    assert contents(tmp_path / "in.bam.bai") == contents(tmp_path / "wanted.bai")


def test_what_cannot_be_indexed(bamsift, samtools, sample, sorted_bam, tmp_path):
    assert "coordinate order" in bamsift.fails("index -o out.bai", sample.path)
    samtools("view -h -o in.sam", sorted_bam)
    (tmp_path / "plain.bam").write_bytes(gzip.compress(gzip.decompress(sorted_bam.read_bytes())))
    for name in ("in.sam", "plain.bam"):
        assert "BGZF" in bamsift.fails("index", name)


def test_an_index_left_by_an_earlier_file_is_passed_over(bamsift, samtools, sample, tmp_path):
    bamsift("filter --sort coordinate --write-index -o out.bam", sample.path)
    os.utime(tmp_path / "out.bam.csi", (1, 1))
    bamsift("filter -q 30 --sort coordinate -o out.bam", sample.path)
    for _ in range(2):
        bamsift("index out.bam")
    commands = ("idxstats out.bam", "view -c out.bam chr2")
    found = [bamsift.text(command) for command in commands]
    (tmp_path / "out.bam.csi").unlink()
    assert found == [samtools.text(command) for command in commands]


@pytest.mark.parametrize("index", ["out.bam.bai", "out.bai", "out.bam.csi"])
def test_an_index_older_than_its_file_gets_a_warning(bamsift, samtools, sample, tmp_path, index):
    bamsift(f"sort --write-index -o out.bam##idx##{index}", sample.path)
    commands = ("view -c out.bam chr2", "idxstats out.bam", "qc -o qc --shard 1/2 out.bam")
    assert not any("older" in bamsift(command).stderr for command in commands)
    os.utime(tmp_path / index, (1, 1))
    wanted = samtools(commands[0]).stderr
    assert "older" in wanted
    assert all(wanted in bamsift(command).stderr for command in commands)


def test_a_name_for_fasta_is_refused(bamsift, sample):
    assert "FASTA" in bamsift.fails("filter -o out.fasta", sample.path, status=2)


def test_an_input_can_name_its_index(bamsift, samtools, sorted_bam, tmp_path):
    samtools("index in.bam elsewhere.bai")
    named = "in.bam##idx##elsewhere.bai"
    for command in (f"view {named} chr1:1000-5000", f"idxstats {named}"):
        assert bamsift.text(command) == samtools.text(command) != ""
    before = (tmp_path / "elsewhere.bai").read_bytes()
    assert "elsewhere.bai" in bamsift.fails("view -o elsewhere.bai", named)
    assert (tmp_path / "elsewhere.bai").read_bytes() == before
    assert "-X" in bamsift.fails("view -X", named, "elsewhere.bai", status=2)
    assert "single input" in bamsift.fails("qc -o qc in.bam", named, status=2)
