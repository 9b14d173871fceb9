"""A run that meets a fault fails and changes no file, or else gives exactly the right files."""

import gzip
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from helpers import EOF_BLOCK, Bam, bgzf, write_sample
from helpers.fastq import as_text, random_mates, random_reads
from helpers.paired import paired_bam
from helpers.sequences import random_pairs, two_columns

JOBS = {
    "every output": "filter in.bam --reference ref.fa -q 5 --max-edits 9 --rescore --tag-errors "
    "--sort coordinate --write-index --rejects bad.bam --per-read reads.tsv --targets some.bed "
    "--qc qc --qc-input raw -o out.bam",
    "spilling": "filter - --mark-duplicates --pairs both --sort name --memory 1M -o out.bam",
    "cram": "view in.bam -T ref.fa -N names.txt -L some.bed --write-index -U bad.cram -o out.cram",
    "compressed sam": "sort in.sam --write-index -o out.sam.gz",
    "stream": "view -b in.bam chr1:100-900 --save-counts counts.json",
    "several": "filter in.bam in.sam --sort coordinate -o out.bam",
    "renaming": "filter a.sam b.sam -r g -r g-2 -o out.sam",
    "new reference": "calmd in.sam new.fa.gz",
    "new reference for cram": "view in.cram -T new.fa.gz -o out.sam",
    "region of cram": "view in.cram -T ref.fa chr1 chr2:1-900 -o out.sam",
    "index": "index -c in.bam",
    "index of cram": "index in.cram",
    "split": "stats -S BC -P part -r ref.fa in.bam chr1:1-200",
    "flagstat": "flagstat in.cram --reference ref.fa",
    "idxstats": "idxstats in.bam",
    "coverage": "coverage in.sam -o out.tsv",
    "shard": "qc in.bam --shard 1/2 --windows 9000 -o qc",
    "gather": "gather -o qc shard.json",
    "fastq": "filter 1.fq.gz 2.fq --min-length 16 --rejects 0.fq -o a.fq.gz --output2 b.fq --qc qc",
    "screen": "filter 2.fq --screen ref.fa --max-edits 1 --per-read reads.tsv -o out.fq",
    "snake": "snake -E 5 --exact pairs.txt -o out.txt",
    "align": "align pairs.txt -o out.txt",
    "mutant": "mutant problem.txt",
}
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
# Indexes of a reference are whole or absent, whatever becomes of the run.
BY_PRODUCTS = ("new.fa.gz.fai", "new.fa.gz.gzi")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def injector(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("cc is not installed")
    library = tmp_path_factory.mktemp("faults") / "inject.so"
    source = Path(__file__).parent / "faults" / "inject.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.fixture(scope="module")
def inputs(genome, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    genome = {name: bases[:4500] for name, bases in genome.items()}
    bam = paired_bam(genome, 60)
    write_sample(folder, genome, [])
    bam.write(folder / "in.bam")
    (folder / "large.bam").write_bytes(
        bgzf(Bam(bam.contigs, [], bam.text).encode() + b"".join(map(large_copy, bam.records)))
    )
    (folder / "new.fa.gz").write_bytes(bgzf((folder / "ref.fa").read_bytes(), 5000))
    (folder / "some.bed").write_text("chr1\t100\t2000\nchr2\t0\t900\n")
    (folder / "names.txt").write_text("".join(f"p{i}\n" for i in range(40)))
    for name in "ab":
        header = f"@RG\tID:g\tSM:{name}\n@RG\tID:h\n@PG\tID:p\tVN:{name}\n@CO\t{name}\n"
        (folder / f"{name}.sam").write_text(header + "r\t4\t*\t0\t0\t*\t*\t0\t0\t*\t*\tRG:Z:g\n")
    firsts = random_reads(50)
    (folder / "1.fq.gz").write_bytes(gzip.compress(as_text(firsts)))
    (folder / "2.fq").write_bytes(as_text(random_mates(firsts)))
    (folder / "pairs.txt").write_bytes(two_columns(random_pairs(random.Random(1), 30, 700)))
    (folder / "problem.txt").write_text("2 1.5 1.1 1.3\nPSHLQYHERTHTGEKPYEC\nHERTHTG\nmaximum\n")
    for command in (
        "index in.bam",
        "view -ho in.sam in.bam",
        "view -T ref.fa -o in.cram in.bam",
        "index in.cram",
    ):
        subprocess.run(["samtools", *command.split()], cwd=folder, check=True)
    return folder


def large_copy(record):
    body = record.encode()[4:] + b"XLZ" + b"x" * 9000 + b"\0"
    return len(body).to_bytes(4, "little") + body


class Trial:
    """One job, run again and again in a folder where older files have its outputs' names."""

    def __init__(self, bamsift, samtools, injector, inputs, job, log):
        self.samtools = samtools
        self.bamsift, self.injector, self.log, self.folder = bamsift, injector, log, bamsift.folder
        self.command = JOBS[job] + ("" if job == "gather" else " -@ 0 --device cpu")
        shutil.copytree(inputs, self.folder, dirs_exist_ok=True)
        self.stdin = (inputs / "large.bam").read_bytes() if job == "spilling" else b""
        if job == "gather":
            bamsift("qc in.bam --shard 1/1 -o shard")
        self.inputs = set(contents(self.folder))
        self.stdout = bamsift(self.command, stdin=self.stdin).stdout
        self.right = self.take_files()
        # Every other output has no older file.
        self.older = dict.fromkeys(sorted(self.right.keys() - BY_PRODUCTS)[::2], b"older")

    def take_files(self):
        files = {}
        for path in self.folder.iterdir():
            if path.name not in self.inputs:
                files[path.name] = path.read_bytes()
                path.unlink()
        return files

    def run(self, kind, number, signal_number=0):
        for name, data in self.older.items():
            (self.folder / name).write_bytes(data)
        result = self.bamsift(
            self.command,
            stdin=self.stdin,
            status=None,
            LD_PRELOAD=str(self.injector),
            FAULT_KIND=kind,
            FAULT_AT=str(number),
            FAULT_SIGNAL=str(int(signal_number)),
            FAULT_LOG=str(self.log),
        )
        return result, self.take_files(), self.log.read_text().splitlines()

    def calls(self, kind, most):
        """The numbers of the calls to spoil."""
        result, files, calls = self.run(kind, 0)
        assert (result.returncode, files) == (0, self.right)
        assert calls
        numbers = range(1, len(calls) + 1)
        return sorted(random.Random(self.command).sample(numbers, min(most, len(calls))))

    def decoded(self, files):
        """htslib writes CRAM another way, with tags in another order, when its first fails."""
        files = {name: data for name, data in files.items() if not name.endswith(".crai")}
        for name in filter(lambda name: name.endswith(".cram"), files):
            lines = self.samtools.lines("view -T ref.fa -x MD", stdin=files[name])
            files[name] = [sorted(line.split("\t")) for line in lines]
        return files

    def flaw(self, kind, number, signal_number=0):
        """What is wrong with the outcome of one fault, if anything."""
        result, files, (call,) = self.run(kind, number, signal_number)
        status = result.returncode
        if status == 0:
            # Some faults can be borne, but none on the way to an output.
            lost = re.match(r"(write|fill|close) .*(\.partial|pipe:)|rename", call)
            same = files == self.right or self.decoded(files) == self.decoded(self.right)
            sound = same and result.stdout == self.stdout and not lost
            return None if sound else f"{number}, {call}: status 0"
        if result.stdout.endswith(EOF_BLOCK) and result.stdout != self.stdout:
            return f"{number}, {call}: a part of a stream looks whole"
        for name in BY_PRODUCTS:
            if files.get(name) == self.right.get(name):
                files.pop(name, None)
        right = {name: data for name, data in self.right.items() if name not in BY_PRODUCTS}
        if signal_number == signal.SIGKILL:
            sound = self.older.keys() <= files.keys() and all(
                name.startswith(".") or data in (self.older.get(name), right.get(name))
                for name, data in files.items()
            )
        elif signal_number:
            sound = status == -signal_number and files in (self.older, right)
        else:
            named = status in (1, 2) and re.search(r"^bamsift \w+: .+\n\Z", result.stderr, re.M)
            # htslib, and Jansson's parser, do not check all of their own calls.
            crashed = status in (-signal.SIGSEGV, -signal.SIGABRT) and call.endswith("(library)")
            sound = (named or crashed) and files == self.older
        changed = sorted({name for name, _ in files.items() ^ self.older.items()})
        return None if sound else f"{number}, {call}: status {status} {changed} {result.stderr}"


@pytest.fixture(params=JOBS)
def trial(request, bamsift, samtools, injector, inputs, sanitized, tmp_path_factory):
    if sanitized:
        pytest.skip("a sanitizer replaces the same calls")
    log = tmp_path_factory.mktemp("log") / "calls"
    return Trial(bamsift, samtools, injector, inputs, request.param, log)


def check(flaws, record_property):
    record_property("faults", len(flaws))
    assert not any(flaws), "\n".join(filter(None, flaws))


def test_a_file_that_fails(trial, effort, record_property):
    check([trial.flaw("file", n) for n in trial.calls("file", 8 * effort)], record_property)


def test_an_allocation_that_fails(trial, effort, record_property):
    check([trial.flaw("memory", n) for n in trial.calls("memory", 8 * effort)], record_property)


def test_a_signal(trial, effort, record_property):
    numbers = trial.calls("file", effort)
    check([trial.flaw("file", n, number) for n in numbers for number in SIGNALS], record_property)
