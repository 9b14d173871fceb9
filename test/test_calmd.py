"""calmd and filter --calmd, against samtools."""

import pytest

from helpers import Bam, Record, parse_cigar, read_bam


@pytest.mark.parametrize("options", ["-b", "-u -e -Q", "-ub -@ 2"])
def test_calmd_equals_samtools(bamsift, samtools, sample, options):
    command = ("calmd --no-PG", options, sample.path, sample.fasta)
    wanted = read_bam(samtools(*command).stdout)
    assert read_bam(bamsift(*command, "--batch-size 50K").stdout) == wanted
    assert wanted.records != sample.records


def test_it_writes_sam_and_counts_the_wrong_tags(bamsift, samtools, sample):
    wanted = samtools("calmd --no-PG", sample.path, sample.fasta)
    got = bamsift("calmd --no-PG - --reference", sample.fasta, stdin=sample.path.read_bytes())
    assert got.stdout == wanted.stdout
    wrong = {line.split("'")[1] for line in wanted.stderr.splitlines() if "different" in line}
    assert f"corrected NM or MD in {len(wrong)} records" in got.stderr
    assert bamsift("calmd -Q", sample.path, sample.fasta).stderr == ""


@pytest.mark.parametrize("options", ["", "-e"])
def test_corners_equal_samtools(bamsift, samtools, tmp_path, options):
    (tmp_path / "ref.fa").write_text(">c\nACGTNRacgtACGTACGTAC\n")
    cases = [
        (0, 0, "10M", "ACGTNRACGT", {"MD": ("Z", "4n5"), "NM": ("C", 1)}),
        (0, 0, "10M", "ACGTNRACGT", {"MD": ("Z", "4N50"), "NM": ("Z", "1")}),
        (0, 0, "4M", "ACGT", {"MD": ("Z", ""), "NM": ("f", 0.0)}),
        (0, 16, "8M2I", "GTACGTACGT", {}),
        (0, 16, "2M9D2M", "GTAA", {}),
        (0, 16, "4M1D2M", "GTACAA", {}),
        (0, 16, "2M50N2I2M", "GTAAAA", {}),
        (0, 30, "4M", "ACGT", {}),
        (0, 3, "", "ACGT", {}),
        (0, 0, "4M", "", {"NM": ("C", 9)}),
        (4, 0, "10M", "ACG", {"NM": ("C", 9)}),
    ]
    records = [
        Record("r", flag, 0, at, 9, parse_cigar(cigar), seq, tags=tags)
        for flag, at, cigar, seq, tags in cases
    ]
    Bam({"c": 20}, records).write(tmp_path / "in.bam")
    command = f"calmd --no-PG -u {options} in.bam ref.fa"
    assert read_bam(bamsift(command).stdout) == read_bam(samtools(command).stdout)


def test_filter_judges_the_old_tags_and_writes_the_new(bamsift, samtools, sample):
    kept = samtools("view -u -q 20 -e [NM]<=3", sample.path).stdout
    ordered = samtools("sort -u", stdin=kept).stdout
    wanted = read_bam(samtools("calmd -u -", sample.fasta, stdin=ordered).stdout)
    options = "-q 20 -e [NM]<=3 --calmd --sort coordinate --reference"
    assert (
        read_bam(bamsift("filter", options, sample.fasta, sample.path).stdout).records
        == wanted.records
    )


@pytest.mark.parametrize("removal", ["-x MD", "-x NM", "--keep-tag RG"])
def test_a_tag_to_be_removed_is_not_set(bamsift, samtools, sample, removal):
    wanted = samtools(
        "view -u", removal, stdin=samtools("calmd -u", sample.path, sample.fasta).stdout
    )
    own = bamsift("filter --calmd", removal, "--reference", sample.fasta, sample.path)
    assert read_bam(own.stdout).records == read_bam(wanted.stdout).records


def test_a_missing_contig_is_an_error_unless_allowed(bamsift, samtools, sample, tmp_path):
    (tmp_path / "part.fa").write_text(f">chr1\n{sample.genome['chr1']}\n")
    wanted = samtools("calmd --no-PG", sample.path, "part.fa").stdout
    assert "--ignore-missing-contigs" in bamsift.fails("calmd", sample.path, "part.fa")
    assert (
        bamsift("calmd --no-PG --ignore-missing-contigs", sample.path, "part.fa").stdout == wanted
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("calmd -r in ref", "BAQ"),
        ("calmd -bAr in ref", "-A"),
        ("calmd in", "reference"),
        ("filter --calmd in", "--reference"),
    ],
)
def test_wrong_usage(bamsift, command, cause):
    assert cause in bamsift.fails(command, status=2)
