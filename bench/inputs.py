"""Makes the files that jobs read, and keeps them for later runs."""

import os
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from shlex import quote

import fastq
import sequences
from processes import available_cpus, run
from settings import READ_LENGTH, Setting, format_count

# Each field of a command, and its file. The reads are the same in all of the first group.
FILES = {
    "sorted": "sorted.FORMAT",
    "unsorted": "unsorted.FORMAT",
    "indexed": "indexed.FORMAT",
    "twin": "twin.bam",
    "sam": "sorted.sam",
    "cram": "sorted.cram",
    "uncompressed": "uncompressed.bam",
    "fastq": "reads.fq",
    "bgzf": "bgzf.fq.gz",
    "gzip": "gzip.fq.gz",
    "reference": "reference.fa",
    "targets": "targets.bed",
    "shards": "shards",
    "small": "small.bam",
    "sparse": "sparse.bam",
    "big_reference": "big_reference.fa",
    "screen": "screen.fa",
    "screened": "screened.fq",
    **{name: f"{name}.txt" for name in sequences.TEXTS},
}

# 20 M reads have a genome of 100 Mbp, so 200,000 targets, and a big reference of 3.1 Gbp.
# No mean over 250 bases lies halfway between two hundredths, which mosdepth rounds otherwise.
TARGET_SIZE, TARGET_STEP = 250, 500
BIG_REFERENCE_BASES_PER_READ = 155

# The GPU's encoder is left out, since its blocks inflate at another speed than samtools' do.
CONVERT = "bamsift view --device cpu --no-PG"


@dataclass
class Inputs:
    work: Path
    cached: set[Path] = field(default_factory=set)

    def find(self, name: str, setting: Setting) -> Path:
        """The file for a field of a command."""
        if name == "sorted" and not setting.kind.aligned:
            name = "unsorted"
        folder = self.work / f"{setting.kind.name}-{format_count(setting.reads)}-seed{setting.seed}"
        path = folder / FILES[name].replace("FORMAT", setting.format)
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            # Files get their names only when complete, so an interrupted run leaves none to reuse.
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                self.make(name, setting, Path(scratch, path.name))
                made = sorted(Path(scratch).iterdir(), key=lambda file: file.name == path.name)
                for file in made:
                    if file.name != "stdout" and not (folder / file.name).exists():
                        file.replace(folder / file.name)
        return path

    def make(self, name: str, setting: Setting, path: Path) -> None:
        def given(other: str) -> Path:
            return self.find(other, replace(setting, format="bam"))

        if name in sequences.TEXTS:
            sequences.write_text(path, name, setting.reads, setting.seed)
        elif name == "screen":
            fastq.write_screen(path)
        elif name == "screened":
            fastq.write_screened(path, setting.reads)
        elif name == "gzip":
            fastq.write_gzip(path, given("fastq"))
        elif name == "targets":
            write_targets(path, given("reference"))
        else:
            run(self.recipe(path.name, setting), path.parent)

    def recipe(self, name: str, setting: Setting) -> str:
        """The command that writes the file of this name."""

        def given(other: str, form: str = "bam") -> str:
            return quote(str(self.find(other, replace(setting, format=form))))

        simulate = f"bamsift-simulate --seed {setting.seed} --sorted"
        match name.split(".", 1):
            case ["sorted", "bam"] | ["reference", _]:
                return make_reads(setting) + " --sorted -o sorted.bam"
            case ["unsorted", "bam"]:
                return make_reads(setting) + " -o unsorted.bam"
            case ["indexed", form]:
                index = f"samtools index -@{available_cpus()} {name}"
                return f"ln {given('sorted', form)} {name} && {index}"
            case [order, "sam"]:
                return f"{CONVERT} -h -o {name} {given(order)}"
            case [order, "cram"]:
                return f"{CONVERT} -C -T {given('reference')} -o {name} {given(order)}"
            case ["twin", _]:
                return f"cp {given('sorted')} {name}"
            case ["uncompressed", _]:
                return f"{CONVERT} -u -o {name} {given('sorted')}"
            case [_, "fq" | "fq.gz"]:
                return f"bamsift filter --device cpu --level 4 -o {name} {given('unsorted')}"
            case ["shards"]:
                shard = f"bamsift qc --device cpu {given('indexed')} --shard"
                shards = [f"{shard} {i}/4 -o shards/{i}" for i in range(1, 5)]
                return " && ".join(["mkdir shards", *shards])
            case ["small", _]:
                return f"{simulate} --reads 1k --reference small.fa -o small.bam"
            case ["sparse" | "big_reference", _]:
                genome = f"--genome {setting.reads * BIG_REFERENCE_BASES_PER_READ} --contigs 24"
                files = "--reference big_reference.fa -o sparse.bam"
                return f"{simulate} --reads {setting.reads // 100} {genome} {files}"
        raise LookupError(f"no recipe for {name}")

    def warm(self, path: Path) -> None:
        if path not in self.cached:
            run(f"cat {quote(str(path))} > /dev/null", self.work)
            self.cached.add(path)

    def evict(self, path: Path) -> None:
        with path.open("rb") as file:
            os.fsync(file.fileno())  # only clean pages are dropped
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        self.cached.clear()


def make_reads(setting: Setting) -> str:
    kind, bases = setting.kind, setting.reads * READ_LENGTH
    if kind.real is None:
        size = f"--reads {max(bases // kind.mean_length, 1)} --seed {setting.seed}"
        return f"bamsift-simulate {kind.simulated} {size} --reference reference.fa"
    command = f"bamsift-repeat {quote(str(kind.real))} --bases {bases}"
    if kind.reference:
        command += f" --from {quote(str(kind.reference))} --reference reference.fa"
    return command


def write_targets(path: Path, reference: Path) -> None:
    with path.open("w") as bed:
        for line in Path(f"{reference}.fai").read_text().splitlines():
            contig, length = line.split("\t")[:2]
            for start in range(0, int(length) - TARGET_SIZE, TARGET_STEP):
                bed.write(f"{contig}\t{start}\t{start + TARGET_SIZE}\n")
