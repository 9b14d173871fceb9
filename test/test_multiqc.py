"""MultiQC, run on the reports of several kinds of input."""

import json
from pathlib import Path

import pytest

from helpers import read_bam, read_table

CONFIG = Path(__file__).parent.parent / "workflows" / "multiqc_config.yaml"


def test_multiqc_shows_samtools_reports_and_ours(bamsift, built, sample, tool, tmp_path):
    built("bamsift-simulate")("--reads 2000 --sorted --reference ref.fa -o short.bam")
    built("bamsift-simulate")("--profile long --reads 50 --sorted --reference ref.fa -o long.bam")
    (tmp_path / "qc").mkdir()
    bamsift(
        "filter -q 30 --qc-input qc/short_input --qc qc/short -o out.bam short.bam",
        "--gate output.reads>=2000 --gate-status 0",
    )
    bamsift("qc -o qc/long --gate reads>0 long.bam")
    bamsift("qc -o qc/unsorted", sample.path)
    bamsift("qc -o qc/empty", stdin=b"@HD\tVN:1.6\n")
    bamsift("qc -o qc/fastq", stdin=b"@r\nACGT\n+\nIIII\n")
    tool("multiqc")("--strict --no-version-check --no-ai qc -c", CONFIG)

    def table(name):
        rows = read_table(tmp_path / "multiqc_data" / f"multiqc_{name}.txt")
        return {row["Sample"]: row for row in rows}

    names = {"short_input", "short", "long", "unsorted", "empty", "fastq"}
    for name in ("general_stats", "samtools_stats", "samtools_flagstat", "samtools_idxstats"):
        assert set(table(name)) == names, name
    assert set(table("samtools_coverage")) >= {"short_input", "short", "long"}

    records, metrics = (
        read_bam((tmp_path / "short.bam").read_bytes()).records,
        table("bamsift_metrics_plot"),
    )
    kept = [record for record in records if record.mapq >= 30]
    reads = sum(not record.flag & 0x900 for record in kept)
    assert float(table("samtools_stats")["short"]["raw_total_sequences"]) == reads
    assert [float(metrics[name]["reads"]) for name in ("short_input", "short")] == [2000, reads]
    assert float(metrics["short"]["kept_fraction"]) == pytest.approx(100 * len(kept) / len(records))
    assert [metrics[name]["gates"] for name in ("short", "long", "empty")] == ["fail", "pass", ""]
    assert float(table("bamsift_rejects_plot")["short"]["mapq"]) == len(records) - len(kept)
    data = json.loads((tmp_path / "multiqc_data/multiqc_data.json").read_text())
    plot = data["report_plot_data"]["bamsift_quality_plot"]["datasets"][0]
    lines = {line["name"]: line["pairs"] for line in plot["lines"]}
    assert set(lines) >= names - {"empty"}
    assert [cycle for cycle, _ in lines["short"]] == list(range(1, 151))
    assert 'id="bamsift"' in (tmp_path / "multiqc_report.html").read_text()
