"""Shards hold every record once, and gather gives the reports of one run."""

import gzip
import json
import zlib

import pytest

from helpers import Bam, Record, bgzf, read_bam
from helpers.paired import in_order, paired_bam

RULES = "-q 5 --max-errors 30 --tag-errors --no-PG"


@pytest.fixture(scope="module")
def bam(genome, sample):
    pairs = paired_bam(genome, 200)
    return Bam(pairs.contigs, in_order(pairs.records + sample.records), pairs.text + "@CO\t\xe9\n")


@pytest.fixture
def indexed(bam, samtools, tmp_path):
    bam.write(tmp_path / "in.bam")
    samtools("index in.bam")


def reports(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("count", "block_size", "regions"),
    [(1, 65280, ""), (3, 65280, "--windows 900"), (4, 333, "--targets t.bed"), (9, 0, "")],
)
def test_shards_of_filter(bamsift, samtools, bam, sample, tmp_path, count, block_size, regions):
    (tmp_path / "t.bed").write_bytes(b"chr2\t5\t4000\tg\xe8ne\nchr1\t70\t900\n")
    (tmp_path / "cut.bam").write_bytes(
        bgzf(gzip.decompress(bam.write(tmp_path / "in.bam").read_bytes()), block_size or 65280)
    )
    if block_size:
        (tmp_path / "cut.bam").rename(tmp_path / "in.bam")
    else:
        samtools("view --no-PG -o in.bam cut.bam")
    samtools("index in.bam")
    for folder in ("whole", "gathered"):
        (tmp_path / folder).mkdir()
    command = ("filter in.bam", RULES, regions, "--reference", sample.fasta)
    bamsift(*command, "--qc whole/s -o whole.bam")
    for i in range(1, count + 1):
        bamsift(*command, f"--shard {i}/{count} --qc part{i} -o part{i}.bam -@{i % 3}")
    parts = [read_bam(tmp_path / f"part{i + 1}.bam").records for i in range(count)]
    assert [r for part in parts for r in part] == read_bam(tmp_path / "whole.bam").records
    contigs = [contig for part in parts for contig in {r.contig for r in part}]
    assert len(contigs) == len(set(contigs))
    assert sum(map(bool, parts)) >= min(count, 2)
    bamsift("gather -o gathered/s", *(f"part{i}.json" for i in range(count, 0, -1)))
    assert reports(tmp_path / "gathered") == reports(tmp_path / "whole")


@pytest.mark.parametrize("name", ["in.cram", "in.sam.gz"])
def test_shards_of_other_formats(bamsift, samtools, genome, sample, tmp_path, name):
    paired_bam(genome, 200).write(tmp_path / "in.bam")
    samtools("view -h --write-index in.bam -T", sample.fasta, "-o", name)
    bamsift("qc -o whole", name, "--reference", sample.fasta)
    for i in (1, 2, 3):
        bamsift(f"qc -o part{i} --shard {i}/3", name, "--reference", sample.fasta)
    bamsift("gather -o all part1.json part2.json part3.json --gate reads==400")
    for ending in ("stats", "json", "coverage.tsv"):
        assert (tmp_path / f"all.{ending}").read_text() == (
            tmp_path / f"whole.{ending}"
        ).read_text()


@pytest.mark.parametrize("count", [1, 3])
def test_shards_of_a_url_take_reads_with_a_contig_and_no_position(bamsift, samtools, count):
    records = [Record(f"r{c}{p}", 4, c, p, seq="ACGT") for c in range(3) for p in (-1, 9)]
    path = Bam(dict.fromkeys("abc", 99), records).write(bamsift.folder / "in.bam")
    samtools("index in.bam")
    shards = [bamsift(f"filter --shard {i + 1}/{count} file://{path}") for i in range(count)]
    assert [r for shard in shards for r in read_bam(shard.stdout).records] == records


def test_gather_can_gate_what_the_rules_kept(bamsift, indexed):
    for i in (1, 2):
        bamsift(f"filter -q 5 --shard {i}/2 --qc part{i} -o /dev/null in.bam")
    bamsift("gather -o all part1.json part2.json --gate kept_fraction>0")
    bamsift("gather -o all part1.json part2.json --gate kept_fraction==1", status=3)


def test_gather_refuses_what_is_not_one_whole_run(bamsift, indexed, tmp_path):
    runs = {"a": "--shard 1/2", "b": "--shard 2/2", "c": "--shard 2/3", "whole": ""}
    for prefix, options in (runs | {"d": "--shard 2/2 --ignore-hard-clips"}).items():
        bamsift("qc in.bam -o", prefix, options)
    report = json.loads((tmp_path / "b.json").read_text())
    report["shard"]["content"]["counts"]["tally"][1] += 1
    (tmp_path / "changed.json").write_text(json.dumps(report))
    for names, cause in [
        ("a.json", "shard 2 of 2 is missing"),
        ("a.json b.json a.json", "both shard 1"),
        ("a.json c.json", "another input"),
        ("a.json d.json", "other options"),
        ("a.json whole.json", "--shard"),
        ("a.json changed.json", "changed"),
        ("a.json a.stats", "a.stats"),
    ]:
        assert cause in bamsift.fails("gather -o all", names)
    bamsift.fails("gather -o a a.json b.json")


@pytest.mark.parametrize(
    "options",
    ["--pairs both", "--mark-duplicates", "--sort name", "-O fastq", "other.bam", "--shard 3/2"],
)
def test_what_cannot_be_sharded(bamsift, options):
    assert "--shard" in bamsift.fails("filter -o out.bam --shard 1/2 in.bam", options, status=2)


def test_contigs_out_of_the_headers_order_fail_a_shard(bamsift, samtools, tmp_path):
    records = [Record("r", 0, contig, 5, 9, [(1, "M")], "A") for contig in (0, 2, 1)]
    Bam(dict.fromkeys("abc", 99), records).write(tmp_path / "in.bam")
    samtools("index in.bam")
    assert "header's order" in bamsift.fails("filter --shard 2/3 -o out.bam in.bam")


def test_a_shard_needs_an_index(bamsift, sample, tmp_path):
    assert "index" in bamsift.fails("qc -o qc --shard 1/2", sample.path)
    (tmp_path / "in.fq").write_text("@r\nA\n+\nI\n")
    assert "FASTQ" in bamsift.fails("qc -o qc --shard 1/2 in.fq")


def test_counters_that_contradict_each_other_are_refused(bamsift, indexed, tmp_path):
    bamsift("qc in.bam -o part --shard 1/1")
    report = json.loads((tmp_path / "part.json").read_text())
    content = report["shard"]["content"]
    content["counts"]["gc_bases"] = []
    text = json.dumps(content, sort_keys=True, separators=",:", ensure_ascii=False)
    report["shard"]["checksum"] = zlib.crc32(text.encode())
    (tmp_path / "part.json").write_text(json.dumps(report))
    assert "counters are damaged" in bamsift.fails("gather -o all part.json")
