"""The man pages keep up with the program, and their examples and those of the docs run."""

import re
import shutil
from pathlib import Path

import pytest

from helpers import Program, read_summary

TOP = Path(__file__).parent.parent
MANUALS = TOP / "man"
FASTQ_MANUAL = MANUALS / "bamsift-fastq.7"
COMMANDS = sorted(page.stem.removeprefix("bamsift-") for page in MANUALS.glob("bamsift-*.1"))


def test_every_command_has_a_manual(bamsift):
    listed = re.findall(r"^  (\w+)", bamsift.text("--help"), re.M)
    assert sorted(listed) == sorted([*COMMANDS, "version"])
    assert set(COMMANDS) <= set(
        re.findall(r"Xr bamsift-(\w+)", (MANUALS / "bamsift.1").read_text())
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_every_option(bamsift, command):
    pages = ["bamsift", f"bamsift-{command}"] + ["bamsift-filter", "bamsift-view"] * (
        command in ("filter", "rescore")
    )
    manual = "".join((MANUALS / f"{page}.1").read_text() for page in pages)
    manual += FASTQ_MANUAL.read_text() * (command in ("filter", "qc"))
    rows = re.findall(r"^ {2,6}(?:-(.), )?-(\S+)", bamsift.text(command, "--help"), re.M)
    options = {name for row in rows for name in row if name}
    assert "-help" in options
    assert options - set(re.findall(r"\bFl (\S+)", manual)) == set()


def test_the_manual_defines_every_metric(bamsift, sample, tmp_path):
    bamsift("filter --qc qc -o /dev/null", sample.path)
    words = set((MANUALS / "bamsift-qc.1").read_text().split())
    assert set(read_summary(tmp_path / "qc.summary.tsv")) - words == set()


def examples_in(path):
    text = path.read_text()
    if path.suffix == ".md":
        blocks = re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)
        return [block for block in blocks if re.match(r"(set -o|bamsift|bwa) ", block)]
    section = text.partition(".Sh EXAMPLES\n")[2].partition("\n.Sh ")[0] + "\n"
    found = re.findall(r"^\.Dl ([^\n]*)|^\.Bd -literal[^\n]*\n(.*?)^\.Ed", section, re.M | re.S)
    return ["".join(parts).replace("\\&", "").replace("\\e", "\\") for parts in found]


PREPARE = """
bamsift-simulate --reads 2000 --sorted --reference ref.fa -o in.bam
samtools index in.bam
cp in.bam sample.bam && cp in.bam.bai sample.bam.bai
samtools sort -n -u in.bam | samtools fastq -1 r1.fq -2 r2.fq
gzip -1k r1.fq r2.fq
bwa index ref.fa
awk '{ print $1, 100, 900 }' ref.fa.fai | tee blacklist.bed >targets.bed
mkdir scratch qc
"""


@pytest.fixture
def example_files(tool, tmp_path_factory):
    """A folder with the files that examples name. It is made once."""
    folder, bash = tmp_path_factory.getbasetemp() / "examples", tool("bash")
    tool("bwa")
    if not folder.exists():
        folder.mkdir()
        Program(bash.path, folder, bash.environment)("-eo pipefail", stdin=PREPARE.encode())
    return folder


@pytest.mark.parametrize(
    "page",
    [MANUALS / f"bamsift-{command}.1" for command in COMMANDS]
    + [FASTQ_MANUAL, TOP / "README.md", TOP / "docs/samtools.md", TOP / "docs/workflows.md"],
    ids=lambda page: page.name,
)
def test_the_examples_run(tool, example_files, tmp_path, page):
    shutil.copytree(example_files, tmp_path, dirs_exist_ok=True)
    assert examples_in(page)
    for example in examples_in(page):
        (tmp_path / "example").write_text(example)
        tool("bash")("-exo pipefail example")
