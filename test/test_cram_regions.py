"""Regions of CRAM, against those of a BAM. htslib's own queries of CRAM can lose reads."""

import gzip
import random

import pytest

from helpers import Bam, Record, read_bam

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


def edit_index(path, edit):
    """`edit` gets, and returns, a list of six numbers for each line."""
    lines = gzip.decompress(path.read_bytes()).splitlines()
    entries = edit([list(map(int, line.split())) for line in lines])
    path.write_bytes(
        gzip.compress("".join("\t".join(map(str, e)) + "\n" for e in entries).encode())
    )


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda _: [], "does not end where the file does"),
        (lambda entries: entries[:-4], "does not end where the file does"),
        (lambda _: [[0, 1, 9000, 10**9, 0, 9]], "does not end where the file does"),
        (lambda entries: [[0, 1, 9000, 1000, 0, 9], *entries], "where the index says"),
        (lambda entries: [[*entries[0][:4], 7, 9], *entries], "no slice begins"),
        (lambda _: [[0, 1, 9000]], "line 1: a CRAI index has 6 numbers"),
        (lambda _: [[-2, 0, 0, 900, 0, 9]], "line 1: the contig's number"),
    ],
)
def test_a_wrong_index_is_refused(bamsift, write_cram, tmp_path, edit, cause):
    write_cram(LAYOUTS[1])
    edit_index(tmp_path / "in.cram.crai", edit)
    assert cause in bamsift.fails("view -T ref.fa in.cram a")


def test_unmapped_reads_may_lie_past_their_slice_s_span(bamsift, samtools, tmp_path):
    """As in the indexes of samtools 1.23, for a CRAM without a reference."""
    records = [Record(f"r{i}", 4, 0, 100 * i, seq="ACGT") for i in range(1, 7)]
    Bam(CONTIGS, records).write(tmp_path / "in.bam")
    samtools("view -O cram,version=3.0,no_ref=1,seqs_per_slice=3 --write-index -o in.cram in.bam")
    edit_index(tmp_path / "in.cram.crai", lambda entries: [[*e[:2], -9, *e[3:]] for e in entries])
    for position in (101, 301, 401, 601):
        assert bamsift.text(f"view -c in.cram a:{position}-{position}") == "1\n"


def test_a_shard_takes_reads_with_a_contig_and_no_position(bamsift, samtools, tmp_path):
    records = [
        Record(f"r{i}", 4, 0, position, seq="ACGT") for i, position in enumerate([-1] * 5 + [9])
    ]
    Bam(CONTIGS, records).write(tmp_path / "in.bam")
    samtools("view -O cram,version=3.0,no_ref=1,seqs_per_slice=2 --write-index -o in.cram in.bam")
    assert len(read_bam(bamsift("filter --shard 1/1 in.cram").stdout).records) == len(records)


def test_the_index_is_found_by_either_name(bamsift, samtools, write_cram, tmp_path):
    write_cram()
    wanted = samtools.text("view -c in.bam b")
    (tmp_path / "in.cram.crai").rename(tmp_path / "in.crai")
    assert bamsift.text("view -c in.cram b") == wanted
    assert bamsift.text(f"view -c file://{tmp_path}/in.cram b") == wanted
    (tmp_path / "in.crai").rename(tmp_path / "other")
    assert bamsift.text("view -c -X in.cram other b") == wanted
    assert "regions need a CRAI index" in bamsift.fails("view -c in.cram b")
    samtools("index -c in.bam")
    assert "regions need a CRAI index" in bamsift.fails("view -c -X in.cram in.bam.csi b")
