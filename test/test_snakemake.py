"""The Snakemake workflow, run for real, and its sample sheet."""

import re
import runpy
from pathlib import Path

import pytest

from helpers import read_bam, read_table

WORKFLOW = Path(__file__).parent.parent / "workflows" / "snakemake"
SHEET = "sample\talignments\tshards\nwhole\tthe reads.bam\t\nsplit\tthe reads.bam\t3\n"
CONFIG = """
reference: ref.fa
rules: -q 20 --max-edits 5% -e 'qlen > 50'
gates: [reads>0, reads>4000]
threads: 2
mem_mb: 1000
"""


@pytest.fixture
def snakemake(tool, built, samtools, tmp_path):
    reads = tmp_path / "the reads.bam"
    built("bamsift-simulate")("--reads 4000 --sorted --reference ref.fa -o", reads)
    samtools("index", reads)
    (tmp_path / "samples.tsv").write_text(SHEET)
    (tmp_path / "mine.yaml").write_text(CONFIG)
    tool("multiqc")
    return lambda *arguments: tool("snakemake")(
        "--snakefile",
        WORKFLOW / "Snakefile",
        "--configfile mine.yaml",
        *arguments,
        XDG_CACHE_HOME=str(tmp_path / "cache"),
    )


def test_shards_give_the_results_of_one_run(snakemake, bamsift, samtools, tmp_path):
    snakemake("--cores 2")
    results = tmp_path / "results"
    direct = bamsift(
        "filter -q 20 --max-edits 5% -e qlen>50 -T ref.fa", tmp_path / "the reads.bam"
    ).stdout
    records = read_bam(direct).records
    assert 3000 < len(records) < 4000
    for name in ("whole", "split"):
        assert read_bam((results / f"{name}.bam").read_bytes()).records == records
        last = samtools.text("view -c", results / f"{name}.bam", "chr4")
        assert int(last) == sum(record.contig == 3 for record in records)
    for ending in ("summary.tsv", "stats", "flagstat", "idxstats", "coverage.tsv", "json"):
        whole, split = (results / "qc" / f"{name}.{ending}" for name in ("whole", "split"))
        assert whole.read_text() == split.read_text(), ending
    assert not list(results.rglob("part.*"))
    rows = read_table(results / "multiqc_data" / "multiqc_bamsift_metrics_plot.txt")
    assert {row["Sample"]: row["gates"] for row in rows} == {"whole": "fail", "split": "fail"}


def test_the_slurm_profile_plans_a_gpu_for_each_filter(snakemake):
    plan = snakemake("--dry-run --profile", WORKFLOW / "slurm", "--config gpu=1").stdout.decode()
    jobs = re.findall(r"^rule (\w+):.*?resources: ([^\n]*)", plan, re.M | re.S)
    with_gpu = sorted(rule for rule, resources in jobs if "gpu=1" in resources)
    assert with_gpu == ["filter_shard"] * 3 + ["filter_whole"]
    assert all("runtime=120" in resources for rule, resources in jobs if rule != "all")


def read_sheet(tmp_path, text):
    (tmp_path / "sheet").write_bytes(text.encode())
    samples = runpy.run_path(WORKFLOW / "sample_sheet.py")["read_samples"](tmp_path / "sheet")
    return {name: (sample.alignments, sample.shards) for name, sample in samples.items()}


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\t", ",").replace("\n", "\r\n"),
        'Run 7\n\nShards; Sample; Alignments\n; whole; "the reads.bam"\n;;\n3;split;the reads.bam',
    ],
)
def test_sheets_as_people_save_them(tmp_path, text):
    assert read_sheet(tmp_path, text) == {
        "whole": ("the reads.bam", 1),
        "split": ("the reads.bam", 3),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\tbam\n", "no line names the columns"),
        ("sample\talignments\n", "no samples"),
        (SHEET + "whole\tb.bam\n", "line 4: sample whole is listed twice"),
        (SHEET + "../up\tb.bam\n", "line 4: a sample's name"),
        (SHEET + "third\n", "no alignments"),
        (SHEET + "third\tb.bam\t0\n", "not '0'"),
    ],
)
def test_a_wrong_sheet_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_sheet(tmp_path, text)
