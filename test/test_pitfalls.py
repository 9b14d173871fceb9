"""Inputs that have broken other tools, each with an answer that can be worked out on paper.

Those about FASTQ, cut or joined files, long contigs, contig names, empty and unaligned input,
bisulfite, large scores and name orders are with the tests of those subjects.
"""

import json
import zlib

import pytest

from helpers import Bam, Record, aligned_read, bgzf, parse_cigar, read_bam, read_summary

REFERENCE = "ACGTNRACGTTGCAAGCTTAGGCATCGATC"
MEASURING = "--reference ref.fa --tag-errors --rescore --qc qc -o out.bam"


def read(cigar, seq, position=0, flag=0, **fields):
    return Record("r", flag, 0, position, 60, parse_cigar(cigar), seq, **fields)


@pytest.fixture
def sift(bamsift, tmp_path):
    def run(records, options="", reference=REFERENCE):
        (tmp_path / "ref.fa").write_text(f">c\n{reference}\n")
        Bam({"c": len(reference)}, records).write(tmp_path / "in.bam")
        bamsift("filter in.bam", MEASURING, options)
        return read_bam(tmp_path / "out.bam").records

    return run


def errors(record):
    """Mismatches, and inserted, deleted and clipped bases."""
    return tuple(record.tag(name) for name in ("ym", "yi", "yd", "yc"))


def test_more_operations_than_the_cigar_field_holds(sift, samtools, tmp_path):
    long = read("1M1D" * 33000 + "1M", "A" * 33001)
    (out,) = sift([long], "--min-aligned-length 33001 --calmd --band 2", "AC" * 33001)
    assert (out.cigar, errors(out), out.tag("NM")) == (long.cigar, (0, 0, 33000, 0), 33000)
    assert (tmp_path / "qc.coverage.tsv").read_text() == samtools.text("coverage in.bam")


def test_no_bases(sift):
    tags = {"NM": ("C", 3), "XZ": ("Z", "kept")}
    (out,) = sift([read("5M1I4M", "", tags=tags)], "--calmd --max-edits 0 --min-aligned-length 9")
    assert (errors(out), out.tag("ys")) == ((2, 1, 0, 0), None)
    assert out.tags.items() >= tags.items()


def test_only_the_first_quality_says_that_there_are_none(sift, bamsift, tmp_path):
    reads = [read("4M", "ACGT", qual=qual) for qual in (b"\xff\0\0\0", b"\x1e" * 4)]
    assert len(sift(reads, "--min-mean-quality 30")) == 2
    assert float(read_summary(tmp_path / "qc.summary.tsv")["mean_quality"]) == 30
    assert bamsift.lines("view in.bam")[0].endswith("ACGT\t*")


def test_counts_past_32_bits(bamsift, samtools, tmp_path):
    """A shard's counters are multiplied, since reading so many records takes minutes."""
    times = 5000000000
    Bam({"c": 30}, [read("4M", "ACGT", qual=b"\x1e" * 4)]).write(tmp_path / "in.bam")
    samtools("index in.bam")
    bamsift("qc --shard 1/1 -o part in.bam")
    report = json.loads((tmp_path / "part.json").read_text())
    content = report["shard"]["content"]
    for name in ("tally", "contigs"):
        table = content["counts"][name]
        table[1::2] = [count * times % 2**63 for count in table[1::2]]
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    report["shard"]["checksum"] = zlib.crc32(text.encode())
    (tmp_path / "part.json").write_text(json.dumps(report))
    bamsift("gather -o qc part.json")
    summary = read_summary(tmp_path / "qc.summary.tsv")
    assert (int(summary["reads"]), int(summary["bases"])) == (times, 4 * times)
    assert (tmp_path / "qc.flagstat").read_text().startswith(f"{times} + 0 in total")
    assert f"raw total sequences:\t{times}" in (tmp_path / "qc.stats").read_text()
    assert f"c\t30\t{times}\t0" in (tmp_path / "qc.idxstats").read_text()


def test_ambiguous_bases(sift):
    out = sift([read("1M", "N", 4), read("1M", "R", 5), read("1M", "A", 5)], "--calmd")
    assert [(r.tag("ym"), r.tag("NM")) for r in out] == [(1, 1), (0, 0), (1, 1)]


def test_equals_signs_are_the_reference_bases(sift):
    (out,) = sift([read("10M", "==G====A==", 6)], "--max-edits 0")
    assert (out.tag("ym"), out.tag("ys"), out.seq) == (0, 10, "==G====A==")


def test_all_nine_operations(sift):
    (out,) = sift([read("2H1S2=1X1P1I5N2M2D3M", "TACTTAGTAG", 6)], "--calmd")
    assert (errors(out), out.tag("NM"), out.tag("MD")) == ((1, 1, 2, 3), 4, "2G2^CT3")


def test_stacked_clips_and_the_end_of_a_read(sift, tmp_path):
    clipped = read("2H3S4M1S4H", "TTTTGCAT", 10)
    for start, kept in ((13, 1), (14, 0)):
        (tmp_path / "end.bed").write_text(f"c\t{start}\t30\n")
        assert len(sift([clipped], "-L end.bed")) == kept
    assert errors(sift([clipped], "--max-clip 5")[0]) == (0, 0, 0, 10)
    assert not sift([clipped], "--max-clip 4")


def test_base_modifications_of_a_hard_clipped_read(sift):
    tags = {"MM": ("Z", "C+m,40,7;"), "ML": ("BC", [200, 9]), "MN": ("C", 104)}
    (out,) = sift([read("100H4M", "ACGT", 6, 0x800, tags=tags)], "--calmd --traceback")
    assert out.seq == "ACGT"
    assert out.tags.items() >= tags.items()


def test_rna(sift, bamsift):
    (out,) = sift([read("4M", "GTTG", 8)], reference=REFERENCE.replace("T", "U"))
    assert (out.tag("ym"), out.tag("ys")) == (0, 4)
    for flag in ("4", "0x4"):  # htslib parses the unusual lines
        line = f"@CO\tRNA\nr\t{flag}\t*\t0\t0\t*\t*\t0\t0\tAUuN\t*\n"
        assert bamsift.text("view", stdin=line.encode()).split()[9] == "ATTN"
    assert (
        read_bam(bamsift("filter -O bam", stdin=b"@r\nAUu\n+\nIII\n").stdout).records[0].seq
        == "ATT"
    )


@pytest.mark.parametrize("regions", ["a:2-3", "-M a:2-3 a:4-5", "."])
def test_rna_in_regions_of_sam(bamsift, tmp_path, regions):
    (tmp_path / "rna.sam.gz").write_bytes(
        bgzf(b"@SQ\tSN:a\tLN:9\nr\t0\ta\t1\t0\t4M\t*\t0\t0\tAUuN\t*\n")
    )
    bamsift("index rna.sam.gz")
    assert bamsift.text("view rna.sam.gz", regions).split()[9] == "ATTN"


def test_extending_a_gap_may_cost_more_than_opening_it(sift):
    gapped = read("8M2D8M", REFERENCE[6:14] + REFERENCE[16:24], 6)
    (out,) = sift([gapped], "--scoring 5,20,1,6")
    assert out.tag("ys") == 16 * 5 - (1 + 2 * 6)


def test_the_unmapped_flag_outweighs_a_cigar(sift, tmp_path):
    unmapped = read("4M", "ACGT", flag=4)
    assert not sift([unmapped], "--max-edits 4")
    (out,) = sift([unmapped], "--calmd")
    assert not out.tags
    assert (tmp_path / "qc.coverage.tsv").read_text().split()[-6:-4] == ["0", "0"]


def test_input_options_that_would_have_no_effect_are_refused(bamsift, sample):
    assert "-e" in bamsift.fails("flagstat --input-fmt-option filter=mapq>20", sample.path)
    assert "casava" in bamsift.fails(
        "qc -o q --input-fmt-option fastq_casava=1", stdin=b"@a\nA\n+\nI\n"
    )


@pytest.mark.parametrize("outputs", ["-o x.fa.bgz", "-o x.FASTA", "-o 1.fq --output2 2.fa"])
def test_nothing_else_is_written_under_a_name_for_fasta(bamsift, sample, outputs):
    assert "FAST" in bamsift.fails("filter", outputs, sample.path, status=2)


def test_a_read_that_loses_its_unmapped_flag_is_reported_as_mapped(bamsift, sample, tmp_path):
    read = aligned_read("r", sample.genome, 2, 100, [(50, "M")])
    read.flag = 4
    command = "filter --remove-flags UNMAP --qc qc -o /dev/null in.bam --reference", sample.fasta
    Bam(sample.bam.contigs, [read]).write(tmp_path / "in.bam")
    bamsift(*command)
    assert read_summary(tmp_path / "qc.summary.tsv")["identity"] == "1"
    read.cigar = [(1000000, "M")]
    Bam(sample.bam.contigs, [read]).write(tmp_path / "in.bam")
    assert "differ in length" in bamsift.fails(*command)


def test_a_gate_on_a_metric_that_read_groups_lack_is_refused_at_once(bamsift, sample):
    command = "qc -o qc --gate read_group:a:n_bases<5"
    assert "no metric" in bamsift.fails(command, sample.path, status=2)
