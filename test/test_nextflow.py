"""The Nextflow modules' command blocks, run in a shell. Nextflow itself is never run."""

import re
import shutil
from pathlib import Path

import pytest

from helpers import read_bam, read_summary, read_table

WORKFLOWS = Path(__file__).parent.parent / "workflows"
MODULES = WORKFLOWS / "nextflow" / "modules" / "local"


@pytest.fixture
def run_block(tool, device, sample, tmp_path):
    """Fills in a block as Nextflow would, runs it, and looks for the outputs that it declares."""
    (tmp_path / "input").mkdir()
    (tmp_path / "input" / "s1.bam").symlink_to(sample.path)
    (tmp_path / "ref.fa").symlink_to(sample.fasta)
    usual = {"prefix": "s1", "reads": "input/s1.bam", "reference": "--reference ref.fa", "args": ""}
    usual |= {"threads": "1", "device": device, "memory": "--memory 2048M"}

    def run(module, section="script", **values):
        def fill(text):
            return re.sub(r"\$\{(\w+)\}", lambda name: (usual | values)[name[1]], text)

        def shell(script):
            return tool("bash").text("-euo pipefail", stdin=script.encode())

        text = (MODULES / module / "main.nf").read_text()
        shell(fill(re.search(rf'{section}:.*?"""(.*?)"""', text, re.S)[1]).replace("\\\\", "\\"))
        for pattern in re.findall(r'path[( ]"([^"]+)"\)?, emit: \w+$', text, re.M):
            assert shell(f"ls {fill(pattern)} 2>/dev/null || true"), pattern
        return [shell(command) for command in re.findall(r'eval\("(.*?)"\)', text)]

    return run


def test_filter(run_block, bamsift, sample, tmp_path):
    versions = run_block("bamsift/filter", args="-q 20 --sort coordinate --write-index")
    assert versions == [bamsift.lines("version")[0].split()[-1] + "\n"]
    kept = read_bam((tmp_path / "s1.bam").read_bytes()).records
    assert len(kept) == sum(record.mapq >= 20 for record in sample.records)
    assert (tmp_path / "s1.bam.csi").exists()


def test_qc_and_then_multiqc(run_block, tool, sample, tmp_path):
    tool("multiqc")
    run_block("bamsift/qc")
    assert int(read_summary(tmp_path / "s1.summary.tsv")["records"]) == len(sample.records)
    (tmp_path / "reports").mkdir()
    for report in tmp_path.glob("s1.*"):
        shutil.move(report, tmp_path / "reports")
    run_block("multiqc", config=str(WORKFLOWS / "multiqc_config.yaml"))
    rows = read_table(tmp_path / "multiqc_data" / "multiqc_general_stats.txt")
    assert [row["Sample"] for row in rows] == ["s1"]


@pytest.mark.parametrize("module", ["bamsift/filter", "bamsift/qc", "multiqc"])
def test_a_stub_makes_every_output(run_block, tmp_path, module):
    run_block(module, "stub")
    assert list(tmp_path.glob("*.html"))
