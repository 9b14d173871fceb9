"""A seeded pass of libFuzzer over each parser. --fuzz-seconds makes it a long one."""

import gzip
import json
import os
import re
import subprocess

import pytest

from helpers import bgzf, random_records, write_sample
from helpers.fastq import as_text, random_reads

QUIET = "-@0 --device cpu"
TO_NOWHERE = f"{QUIET} -u -o /dev/null"
REFERENCE = "--reference ref.fa"


@pytest.fixture(scope="module")
def small(genome, tmp_path_factory):
    """A short genome keeps each run short."""
    genome = {name: bases[:9000] for name, bases in genome.items()}
    sample = write_sample(tmp_path_factory.mktemp("small"), genome, random_records(genome, 60))
    sample.bam.text += "@RG\tID:a\tLB:l\n"
    return sample


def groups_of_records(sample):
    encoded = [record.encode() for record in sample.records]
    return [b"".join(encoded[i : i + 3]) for i in range(0, len(encoded), 3)]


# Each of these returns the prefix, the seeds, the suffix and the commands.


def bgzf_framing(sample, _):
    seeds = [bgzf(data, size) for data in groups_of_records(sample)[:4] for size in (90, 65280)]
    commands = [
        f"view {TO_NOWHERE} fuzzed",
        f"flagstat {QUIET} --ignore-missing-eof --batch-size 1 fuzzed",
    ]
    return bgzf(sample.bam.encode_header())[:-28], seeds, b"", commands


def records(sample, _):
    commands = [
        f"filter {TO_NOWHERE} {REFERENCE} --calmd --tag-errors --max-edits 9 --mark fuzzed",
        f"filter {TO_NOWHERE} {REFERENCE} --rescore --traceback --per-read reads.tsv fuzzed",
        f"filter {TO_NOWHERE} --mark-duplicates --optical-distance 9 --pairs both fuzzed",
        f"filter {TO_NOWHERE} --max-clip 9 --min-identity 0.5 -d XZ -x MD --sort name fuzzed",
        f"filter {QUIET} -O fastq -o /dev/null fuzzed",
        f"sort {TO_NOWHERE} -t XC fuzzed",
        f"view {QUIET} -o /dev/null fuzzed",
        f"calmd {QUIET} -u -e fuzzed ref.fa",
        f"coverage {QUIET} -Q 9 --min-depth 2 fuzzed",
        f"qc {QUIET} {REFERENCE} --windows 5000 -o out fuzzed",
    ]
    return sample.bam.encode_header(), groups_of_records(sample), b"", commands


def md_tags(sample, _):
    start = b"@SQ\tSN:chr1\tLN:9000\nr\t0\tchr1\t9\t9\t5M2D3M1I4M\t*\t0\t0\tACGTACGTACGTA\t*\tMD:Z:"
    commands = [
        f"filter {TO_NOWHERE} --tag-errors {more}fuzzed" for more in ("", f"--calmd {REFERENCE} ")
    ]
    return start, [b"5^AC7", b"0A3C0^ac2N4\tXG:Z:CT", b"12"], b"\n", commands


def fastq(*_):
    texts = [as_text(random_reads(3, seed, lengths=(0, 5, 17, 40))) for seed in range(3)]
    texts = [text.encode() if isinstance(text, str) else text for text in texts]
    seeds = [*texts, texts[0].replace(b"\n", b"\r\n"), b"@r\nAC\nGT\n+r\nII\nII\n"]
    commands = [
        f"filter {QUIET} --input-fmt fastq --max-n 1 -o /dev/null fuzzed",
        f"filter {TO_NOWHERE} --input-fmt fastq -O bam --interleaved --batch-size 1 fuzzed",
        f"filter {QUIET} --screen screen.fa --max-edits 1 --sort name -o /dev/null fuzzed",
        f"qc {QUIET} -o out fuzzed",
    ]
    return b"", [*seeds, gzip.compress(texts[0], mtime=0), bgzf(texts[1], 50)], b"", commands


def pairs(*_):
    seeds = [b"GATTACA\tGATACA\nacgtn ACGT\r\n", b">a\nACGT\nAC\n>b\nGG\n", b"@a\nACGT\n+\nIIII\n"]
    commands = [f"snake {QUIET} -E 20% --exact fuzzed", f"align {QUIET} --pretty fuzzed"]
    return b"", seeds, b"", [*commands, f"align {QUIET} fuzzed fuzzed"]


def bed(*_):
    seeds = [b"track x\nchr1\t5\t900\tname\r\nchr2 7 8\n", b"contig,start,end\ntiny,0,99\nchr1,7\n"]
    commands = [
        f"view {TO_NOWHERE} -L fuzzed sorted.bam",
        f"view {TO_NOWHERE} -M -L fuzzed sorted.bam",
        f"filter {TO_NOWHERE} --exclude-regions fuzzed -N fuzzed sorted.bam",
        f"stats {QUIET} --ref-stats -r ref.fa -t fuzzed sorted.bam",
        f"qc {QUIET} -o out --targets fuzzed sorted.bam",
    ]
    return b"", seeds, b"", commands


def crai(_, bamsift):
    # Led to a wrong place, htslib reserves what the bytes there claim, and copes with a refusal.
    bamsift.environment["ASAN_OPTIONS"] = (
        os.environ.get("ASAN_OPTIONS", "")
        + ":allocator_may_return_null=1:max_allocation_size_mb=64"
    )
    layout = "cram,version=3.0,seqs_per_slice=5,slices_per_container=2,no_ref=1"
    bamsift(f"view -O {layout} --write-index -o in.cram sorted.bam")
    seed = gzip.decompress((bamsift.folder / "in.cram.crai").read_bytes())
    commands = [f"view {TO_NOWHERE} -X in.cram fuzzed {more}" for more in ("chr1:9-5000 *", "-M .")]
    return b"", [seed, seed[:60]], b"", commands


def mutant(*_):
    seeds = [b"1.5 2.6 0.1 0.2 ABBDAB ADC maximum\n", b"1 2e1 3 .4\nA-C\nz\nMINIMUM\r\n" * 2]
    return b"", seeds, b"", [f"mutant {QUIET} --pretty fuzzed"]


def report_json(_, bamsift):
    (bamsift.folder / "t.bed").write_text("chr1\t5\t900\n")
    bamsift("filter -q 60 -f 0x63 --shard 1/1 --targets t.bed --qc part -o /dev/null sorted.bam")
    report = json.loads((bamsift.folder / "part.json").read_text())
    seed = {
        "bamsift_version": report["bamsift_version"],
        "shard": report["shard"] | {"checksum": 0},
    }
    return b"", [json.dumps(seed, separators=",:").encode()], b"", ["gather -o out fuzzed"]


@pytest.mark.parametrize(
    "target", [bgzf_framing, records, md_tags, fastq, pairs, bed, crai, mutant, report_json]
)
def test_fuzz(pytestconfig, bamsift, small, tmp_path, target):
    fuzzer = pytestconfig.getoption("build").resolve() / "bamsift-fuzz"
    if not fuzzer.exists():
        pytest.skip("this build has no fuzzer; .ci/sanitize makes one")
    for name in ("ref.fa", "ref.fa.fai"):
        (tmp_path / name).write_bytes((small.fasta.parent / name).read_bytes())
    (tmp_path / "screen.fa").write_text(">s\n" + small.genome["chr2"][:300] + "\n")
    bamsift("sort --write-index -o sorted.bam", small.path)
    prefix, seeds, suffix, commands = target(small, bamsift)
    (tmp_path / "prefix").write_bytes(prefix)
    (tmp_path / "suffix").write_bytes(suffix)
    (tmp_path / "commands").write_text("\n".join(commands))
    (tmp_path / "corpus").mkdir()
    for i in range(max(len(seeds), len(commands)) * 2):
        (tmp_path / "corpus" / str(i)).write_bytes(bytes([i]) + seeds[i // 2 % len(seeds)])
    seconds = pytestconfig.getoption("fuzz_seconds")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=300"]
    command = [fuzzer, *length, "-timeout=60", "-rss_limit_mb=4096", "-close_fd_mask=1", "corpus"]
    result = subprocess.run(
        command, cwd=tmp_path, env=bamsift.variables(), capture_output=True, check=False
    )
    log = result.stderr.decode(errors="replace")
    assert result.returncode == 0, log[-6000:]
    assert "a run finished" in log
    print(target.__name__, re.search("Done .*", log)[0])
