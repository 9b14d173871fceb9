"""FASTQ to unaligned BAM and alignments to FASTQ, against samtools."""

import gzip
import random
from dataclasses import replace

import pytest

from helpers import Bam, Record, read_bam, read_summary
from helpers.fastq import Read, as_text, random_mates, random_reads, write_fastq


def templates(count=300):
    """Pairs either way round, lone mates, unpaired reads and extra alignments, by name."""
    rng = random.Random(5)

    def record(name, flag):
        length = rng.choice((1, 2, 31, 100, 151))
        seq = "".join(rng.choices("ACGTNMRSWYKVHDB", (40,) * 4 + (1,) * 11, k=length))
        qual = bytes(rng.choices(range(94), k=length))
        if rng.random() < 0.3:
            return Record(name, flag | 4, seq=seq, qual=qual)
        flag |= rng.choice((0, 16))
        return Record(name, flag, 0, rng.randrange(900), 30, [(length, "M")], seq, qual)

    shapes = [(65, 129)] * 4 + [(129, 65), (65, 2113, 129, 385), (65,), (129,), (0,), (0, 256)]
    return [record(f"r{i}", flag) for i in range(count) for flag in rng.choice(shapes)]


def write_bam(path, records, order="SO:unsorted"):
    header = f"@HD\tVN:1.6\t{order}\n@SQ\tSN:c\tLN:2000\n"
    return Bam({"c": 2000}, records, header).write(path)


def read_files(folder, prefix):
    return [(folder / f"{prefix}{part}.fq").read_text() for part in "12s"]


def split_by_samtools(samtools, name):
    unpaired = samtools.text("fastq -1 b1.fq -2 b2.fq -s bs.fq", name)
    *mates, lone = read_files(samtools.folder, "b")
    return [*mates, lone + unpaired]


def as_set(text):
    lines = text.splitlines()
    return sorted(zip(*(lines[i::4] for i in range(4)), strict=True))


@pytest.mark.parametrize("batch", ["100", "1000", "512K"])
def test_collated_alignments_equal_samtools_fastq(bamsift, samtools, tmp_path, batch):
    write_bam(tmp_path / "in.bam", templates(), "GO:query")
    bamsift("filter in.bam -o a1.fq --output2 a2.fq --singletons as.fq --batch-size", batch)
    own, theirs = read_files(tmp_path, "a"), split_by_samtools(samtools, "in.bam")
    assert own[:2] == theirs[:2]
    assert as_set(own[2]) == as_set(theirs[2])
    one_file = bamsift("filter in.bam -O fastq --batch-size", batch).stdout
    assert one_file == samtools("fastq in.bam").stdout


@pytest.mark.parametrize("options", ["", "--sort name", "--batch-size 900 --memory 1M"])
def test_mates_come_out_in_step_from_any_order(bamsift, samtools, tmp_path, options):
    records = templates(2000)
    write_bam(tmp_path / "collated.bam", records)
    moved = records[1000:]
    random.Random(6).shuffle(moved)
    write_bam(tmp_path / "in.bam", records[:1000] + moved)
    command = "filter in.bam -o a1.fq --output2 a2.fq --singletons as.fq"
    bamsift(command, options)
    own = read_files(tmp_path, "a")
    assert list(map(as_set, own)) == list(map(as_set, split_by_samtools(samtools, "collated.bam")))
    assert own[0].splitlines()[::4] == own[1].splitlines()[::4]
    bamsift(command, options, "--batch-size 333")
    assert read_files(tmp_path, "a") == own


def test_two_files_take_only_whole_pairs(bamsift, samtools, tmp_path):
    paired = [record for record in templates() if record.flag & 1]
    write_bam(tmp_path / "collated.bam", paired)
    write_bam(tmp_path / "in.bam", sorted(paired, key=lambda record: record.position))
    bamsift("filter in.bam -f 4 -o 1.fq.gz --output2 2.fq.gz --qc qc")
    samtools("fastq collated.bam -f 4 -1 b1.fq -2 b2.fq -s /dev/null")
    for mate in "12":
        own = gzip.decompress((tmp_path / f"{mate}.fq.gz").read_bytes()).decode()
        assert as_set(own) == as_set((tmp_path / f"b{mate}.fq").read_text())
    summary = read_summary(tmp_path / "qc.summary.tsv")
    assert int(summary["reads"]) == 2 * len(as_set(own))
    assert int(summary["rejected_by_mate"]) > 0
    write_bam(tmp_path / "in.bam", templates())
    assert "--singletons" in bamsift.fails("filter in.bam -o c1.fq --output2 c2.fq")


@pytest.mark.parametrize("options", ["", "--sort name"])
def test_names_that_differ_only_in_zeros_keep_their_mates(bamsift, tmp_path, options):
    names = ["r9", "r09", "r009", "r10"]
    write_bam(tmp_path / "in.bam", [Record(n, flag, seq="A") for flag in (77, 141) for n in names])
    bamsift("filter in.bam -o a1.fq --output2 a2.fq --singletons as.fq", options)
    titles = [text.splitlines()[::4] for text in read_files(tmp_path, "a")]
    assert titles[0] == titles[1]
    assert sorted(titles[0]) == sorted(f"@{name}" for name in names)


def test_records_without_bases_or_qualities(bamsift, samtools, tmp_path):
    write_bam(tmp_path / "in.bam", [Record("a", 4, seq="ACGT"), Record("b", 4)])
    assert bamsift.text("filter in.bam -O fastq") == "@a\nACGT\n+\nBBBB\n@b\n\n+\n\n"


def test_unaligned_bam_equals_samtools_import(bamsift, samtools, tmp_path):
    tags = "\tRG:Z:a b\tXi:i:-70000\tXf:f:1.5\tML:B:C,1,2,3\tXB:B:i,1,2,3,4,5,6,7,8,9\tXA:A:c"
    firsts = [replace(read, comment=tags) for read in random_reads(200, lengths=(1, 75, 400))]
    seconds = [replace(read, comment="") for read in random_mates(firsts, lengths=(2, 33))]
    write_fastq(tmp_path / "1.fq", firsts)
    write_fastq(tmp_path / "2.fq", seconds)
    for own, theirs in (("1.fq", "-0 1.fq"), ("1.fq 2.fq", "-1 1.fq -2 2.fq")):
        bamsift("filter -o a.bam", own)
        samtools("import -T * -o b.bam", theirs)
        assert samtools.lines("view a.bam") == samtools.lines("view b.bam")
    bamsift("filter a.bam -o a1.fq --output2 a2.fq")
    assert (tmp_path / "a2.fq").read_bytes() == as_text(seconds)


def test_a_comment_is_kept_in_a_tag(bamsift, tmp_path):
    reads = [Read("a/2", "acgu", "IIII", " 1:N:0:AC\tNM:i:3\tmore"), Read("b", "", "")]
    bamsift("filter -O bam -o out --rejects bad.bam --min-length 1", stdin=as_text(reads))
    (kept,), (rejected,) = (read_bam(tmp_path / name).records for name in ("out", "bad.bam"))
    assert (kept.name, kept.flag, kept.seq) == ("a", 141, "ACGT")
    assert kept.tags == {"CO": ("Z", "1:N:0:AC more"), "NM": ("C", 3)}
    assert rejected.tags == {"yr": ("Z", "length")}
    assert bamsift("filter -e [NM]==3", stdin=as_text(reads)).stdout == as_text(reads[:1])
    assert "record 1: the tags" in bamsift.fails("filter -b", stdin=b"@a\tXB:B:q,1\nA\n+\nI\n")
