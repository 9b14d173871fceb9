"""Regions of CRAM, against those of a BAM. htslib's own queries of CRAM can lose reads."""

import gzip
import random

import pytest

from helpers import Bam, Record

CONTIGS = {"a": 9000, "empty": 500, "b": 9000, "c": 300, "d": 300, "last": 100}
LAYOUTS = [
    "version=3.0,seqs_per_slice=20",
    "version=3.0,seqs_per_slice=20,slices_per_container=3",
    "version=3.0,seqs_per_slice=70,multi_seq_per_slice=1",
    "version=2.1,seqs_per_slice=20",
]


@pytest.fixture
def write_cram(samtools, tmp_path):
    """Writes in.bam, where a few reads span many slices. Returns a function that converts it."""
    rng, records = random.Random(1), []
    for contig, count in ((0, 400), (2, 400), (3, 9), (4, 9)):
        length = list(CONTIGS.values())[contig]
        for position in sorted(rng.choices(range(length - 20), k=count)):
            intron = rng.randint(1, length - position - 10) if rng.random() < 0.03 else 1
            cigar = [(5, "M"), (intron, "N"), (5, "M")]
            records.append(Record(f"r{len(records)}", 0, contig, position, 9, cigar, "ACGTACGTAC"))
    records += [Record(f"u{i}", 4, seq="ACGT") for i in range(50)]
    Bam(CONTIGS, records, "@HD\tVN:1.6\tSO:coordinate\n").write(tmp_path / "in.bam")
    (tmp_path / "ref.fa").write_text(
        "".join(f">{n}\n{'A' * size}\n" for n, size in CONTIGS.items())
    )
    samtools("index in.bam")

    def convert(layout=LAYOUTS[0]):
        samtools(f"view -T ref.fa -O cram,{layout} -o in.cram in.bam")
        samtools("index in.cram")

    return convert


def places(lines):
    return [line.split("\t")[:6] for line in lines]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("options", ["-@0 -T ref.fa", "-@7 -T ref.fa", "-@3 -M", "-@0 -M"])
def test_random_regions(bamsift, samtools, write_cram, layout, options):
    write_cram(layout)
    rng, regions = random.Random(options), ["*"]
    for name, length in rng.choices(list(CONTIGS.items()), k=40):
        start = rng.randint(1, length)
        regions.append(f"{name}:{start}-{start + rng.choice([0, 10, 300])}")
    wanted = places(samtools.lines("view in.bam", "-M" * ("-M" in options), *regions))
    assert places(bamsift.lines("view in.cram", options, *regions)) == wanted


@pytest.mark.parametrize("layout", LAYOUTS)
def test_shards_hold_every_read_and_pass_empty_contigs_quietly(
    bamsift, samtools, write_cram, layout
):
    write_cram(layout)
    command = "filter --quiet -@3 -O sam --reference ref.fa in.cram --shard"
    results = [bamsift(command, f"{number}/2") for number in (1, 2)]
    lines = b"".join(result.stdout for result in results).decode().splitlines()
    records = [line for line in lines if line[0] != "@"]
    assert places(records) == places(samtools.lines("view in.bam"))
    assert not any(result.stderr for result in results)


@pytest.mark.parametrize("threads", ["-@0", "-@3"])
def test_a_damaged_container_is_not_the_region_s_end(bamsift, write_cram, tmp_path, threads):
    write_cram()
    entries = gzip.decompress((tmp_path / "in.cram.crai").read_bytes()).splitlines()
    data = bytearray((tmp_path / "in.cram").read_bytes())
    data[int(entries[5].split()[3]) + 6] ^= 1
    (tmp_path / "in.cram").write_bytes(data)
    assert "in.cram: record " in bamsift.fails("view -o out.sam -T ref.fa in.cram a", threads)


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        (b"0\t1\t9000\t99999999\t0\t9\n", "where the index says"),
        (b"0\t1\t9000\n", "line 1: a CRAI index has 6 numbers"),
        (b"-2\t0\t0\t900\t0\t9\n", "line 1: the contig's number"),
    ],
)
def test_a_wrong_index_is_refused(bamsift, write_cram, tmp_path, index, cause):
    write_cram()
    (tmp_path / "in.cram.crai").write_bytes(gzip.compress(index))
    assert cause in bamsift.fails("view -T ref.fa in.cram a")


def test_the_index_is_found_by_either_name(bamsift, samtools, write_cram, tmp_path):
    write_cram()
    wanted = samtools.text("view -c in.bam b")
    (tmp_path / "in.cram.crai").rename(tmp_path / "in.crai")
    assert bamsift.text("view -c in.cram b") == wanted
    (tmp_path / "in.crai").rename(tmp_path / "other")
    assert bamsift.text("view -c -X in.cram other b") == wanted
    assert "regions need an index" in bamsift.fails("view -c in.cram b")
