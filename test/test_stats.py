"""stats, idxstats and coverage: held to samtools, or to plain sums where its versions differ."""

import random
import shutil
import statistics
import zlib
from collections import Counter, defaultdict

import pytest

from helpers import Bam, Record, aligned_read, read_summary
from helpers.paired import covered_positions, in_order, paired_bam

# samtools 1.16 lacks or miscounts the first three; the others differ on purpose.
CHECKED_APART = ("CHK", "MAPQ", "RFS", "COV", "GCD")
TARGETS = "chr1\t100\t900\nchr1\t700\t1500\nchr1\t2000\t2010\nchr2\t5\t700\n"


def rows(text, *sections):
    lines = [line.split("\t#")[0].split("\t") for line in text.splitlines() if line[0] != "#"]
    if sections:
        return [line[1:] for line in lines if line[0] in sections]
    # samtools 1.16 rounds the average length down.
    return [line for line in lines if line[0] not in CHECKED_APART and line[1] != "average length:"]


@pytest.fixture(scope="module")
def pairs(genome):
    return paired_bam(genome)


@pytest.fixture
def pairs_file(pairs, sample, samtools, tmp_path):
    pairs.write(tmp_path / "in.bam")
    samtools("index in.bam")
    shutil.copy(sample.fasta, tmp_path)
    (tmp_path / "targets.txt").write_text(TARGETS)


@pytest.fixture
def sorted_sample(sample, tmp_path):
    records = in_order(sample.records)
    Bam(sample.bam.contigs, records).write(tmp_path / "in.bam")
    return records


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-r ref.fa",
        "-d -f 0x40 -F 0x200",
        "-i 300 -m 0.7 -q 20",
        "-i 0 -x",
        "-l 100",
        "-I one",
        "-I <c>",
        "-t targets.txt -g 8",
        "-p -c 3,20,4",
        "-p -t targets.txt",
        "chr1:500-900 chr1:800-2500 chr2",
    ],
)
def test_stats_equals_samtools(bamsift, samtools, pairs_file, options):
    ours = bamsift.text("stats --batch-size 64K in.bam", options)
    theirs = samtools.text("stats in.bam", options)
    assert rows(ours) == rows(theirs)
    assert rows(ours, "COV") == rows(theirs, "COV") != []


def test_stats_of_odd_unsorted_records_equals_samtools(bamsift, samtools, sample, tmp_path):
    records = [r for r in sample.records if r.position != r.mate_position or r.flag & 4]
    Bam(sample.bam.contigs, records).write(tmp_path / "in.bam")
    ours = bamsift.text("stats in.bam")
    assert rows(ours) == rows(samtools.text("stats in.bam"))
    assert rows(ours, "COV", "GCD") == []


def test_checksums_mapqs_and_average_length(bamsift, pairs, pairs_file):
    def packed(seq):
        return bytes.fromhex(seq.translate(codes) + "0" * (len(seq) % 2))

    codes = str.maketrans("=ACMGRSVTWYHKDBN", "0123456789abcdef")
    fields = [(r.name.encode(), packed(r.seq), r.qual) for r in pairs.records]
    sums = [f"{sum(map(zlib.crc32, column)) % 2**32:08x}" for column in zip(*fields, strict=True)]
    mapqs = Counter(r.mapq for r in pairs.records if not r.flag & 0xF04)
    text = bamsift.text("stats in.bam")
    assert rows(text, "CHK") == [sums]
    mean = statistics.mean(len(r.seq) for r in pairs.records)
    assert ["average length:", f"{mean:.0f}"] in rows(text, "SN")
    assert rows(text, "MAPQ") == [[str(mapq), str(mapqs[mapq])] for mapq in sorted(mapqs)]


def counted_by_stats(records):
    return [r for r in records if r.aligned and r.seq and not r.flag & 0x100]


@pytest.mark.parametrize("batch", ["1", "100K", "8M"])
def test_depth_histogram_is_exact_across_introns_and_batches(bamsift, sorted_sample, batch):
    depths = Counter(p for r in counted_by_stats(sorted_sample) for p in covered_positions(r))
    wanted = sorted(Counter(depths.values()).items())
    found = rows(bamsift.text("stats in.bam --batch-size", batch), "COV")
    assert found == [[f"[{depth}-{depth}]", str(depth), str(count)] for depth, count in wanted]


@pytest.mark.parametrize("with_reference", [True, False])
def test_gc_depth(bamsift, sample, sorted_sample, with_reference):
    size, bins, by_gc = 700, defaultdict(list), defaultdict(list)
    for read in counted_by_stats(sorted_sample):
        bins[read.contig, read.position // size].append(read)
    for (_, number), reads in bins.items():
        bases = "".join(r.seq for r in reads if not r.flag & 0x800)
        if with_reference:
            bases = sample.reference_of(reads[0])[number * size :][:size]
            bases = [base for base in bases if base in "ACGT"]
        gc = sum(base in "CG" for base in bases)
        by_gc[round(100 * gc / max(len(bases), 1))].append(len(reads))
    length = statistics.mean(len(r.seq) for r in sorted_sample if r.seq and not r.flag & 0x900)
    reference = ("-r", sample.fasta) if with_reference else ()
    found = rows(bamsift.text("stats --GC-depth", size, *reference, "in.bam"), "GCD")
    so_far = 0
    for row, (gc, counts) in zip(found, sorted(by_gc.items()), strict=True):
        so_far += len(counts)
        cuts = statistics.quantiles(counts * (1 + (len(counts) == 1)), n=100)
        depths = [min(max(cuts[p - 1], min(counts)), max(counts)) for p in (10, 25, 50, 75, 90)]
        wanted = [gc, 100 * so_far / len(bins), *(depth * length / size for depth in depths)]
        assert list(map(float, row)) == pytest.approx(wanted, abs=0.001)


def test_mismatch_cycles_do_not_depend_on_order(bamsift, pairs, pairs_file, tmp_path):
    shuffled = random.Random(1).sample(pairs.records, len(pairs.records))
    Bam(pairs.contigs, shuffled).write(tmp_path / "shuffled.bam")
    first, second = (bamsift.text("stats -r ref.fa", name) for name in ("in.bam", "shuffled.bam"))
    assert rows(first, "MPC") == rows(second, "MPC") != []


def test_reference_statistics(bamsift, genome, pairs_file):
    found = rows(bamsift.text("stats --ref-stats -r ref.fa in.bam"), "RFS")
    for row, (name, bases) in zip(found[1:], genome.items(), strict=True):
        gc = sum(map(bases.count, "GC")) / sum(map(bases.count, "ACGT"))
        assert row == [name, str(len(bases)), f"{gc:.2f}", str(bases.count("N"))]
    assert found[0][-1] == str(sum(map(len, genome.values())))


def test_split_writes_what_each_group_gives_alone(bamsift, pairs, tmp_path):
    Bam(pairs.contigs, [r for r in pairs.records if "RG" in r.tags], pairs.text).write(
        tmp_path / "in.bam"
    )
    bamsift("stats --batch-size 64K -S RG -P part in.bam")
    for group in ("a", "b:2", "<c>"):
        alone = bamsift.text("stats in.bam -I", group)
        part = (tmp_path / f"part_{group}.bamstat").read_text()
        assert rows(part) + rows(part, *CHECKED_APART) == rows(alone) + rows(alone, *CHECKED_APART)
    assert "no tag XX" in bamsift.fails("stats -S XX in.bam")


def test_long_reads(bamsift, samtools, genome, sample, tmp_path):
    rng, records = random.Random(1), []
    for i, length in enumerate([321, 5000, 15000, 70000]):
        cigar = [(9, "H"), (length // 2, "M"), (2, "I"), (7, "M"), (3, "D"), (length // 2, "M")]
        read = aligned_read(f"r{i}", genome, 2, 1000 * i, cigar, rng, 0.05)
        read.flag, read.qual = 16 * (i % 2), bytes(rng.choices(range(50), k=len(read.seq)))
        records.append(read)
    Bam(sample.bam.contigs, records).write(tmp_path / "in.bam")
    ours = bamsift.text("stats in.bam -r", sample.fasta)
    assert rows(ours) == rows(samtools.text("stats in.bam -r", sample.fasta))
    bamsift("qc -o qc in.bam")
    short = (tmp_path / "qc.stats").read_text()
    assert rows(short, "SN", "RL", "FTC") == rows(ours, "SN", "RL", "FTC")
    assert rows(short, "FFQ") == rows(ours, "FFQ")[:320]


def test_plot_bamstats_reads_it(bamsift, tool, pairs_file, tmp_path):
    (tmp_path / "in.stats").write_text(bamsift.text("stats -r ref.fa in.bam"))
    merged = tool("plot-bamstats").text("--merge in.stats in.stats")
    assert ["sequences:", "2800"] in rows(merged, "SN")


@pytest.mark.parametrize(
    "options",
    ["", "-q 9 -Q 13 -l 60", "--ff 0 --rf 0x410 -H", "-r chr1:200-2000", "-r chr2", "-r bare"],
)
def test_coverage_equals_samtools(bamsift, samtools, pairs_file, options):
    ours = bamsift.text("coverage --batch-size 64K in.bam", options)
    assert ours == samtools.text("coverage in.bam", options)


def test_coverage_counts_only_positions_that_are_deep_enough(bamsift, pairs, pairs_file):
    reads = [r for r in pairs.records if r.contig == 0 and not r.flag & 0x704]
    deep = [n for n in Counter(p for r in reads for p in covered_positions(r)).values() if n >= 25]
    row = bamsift.lines("coverage -H --min-depth 25 in.bam")[0].split("\t")
    assert (row[4], row[6]) == (str(len(deep)), f"{sum(deep) / 30001:g}")


def test_idxstats_with_and_without_an_index(bamsift, samtools, sorted_sample):
    scanned = bamsift.text("idxstats --batch-size 64K in.bam")
    samtools("index in.bam other.bai")
    indexed = bamsift("idxstats --verbose -X in.bam other.bai")
    assert scanned == indexed.stdout.decode() == samtools.text("idxstats in.bam")
    assert "index" in indexed.stderr


@pytest.mark.parametrize("command", ["idxstats", "coverage", "stats -t targets.txt"])
def test_what_needs_order_refuses_unsorted_input(bamsift, sample, tmp_path, command):
    (tmp_path / "targets.txt").write_text(TARGETS)
    assert "sorted by coordinate" in bamsift.fails(command, sample.path)


def test_qc_writes_what_the_four_commands_print(bamsift, pairs_file, tmp_path):
    assert bamsift("qc --reference ref.fa -o qc in.bam").stderr == ""
    commands = {"stats": "stats -r ref.fa", "coverage.tsv": "coverage"}
    for ending in ("stats", "flagstat", "idxstats", "coverage.tsv"):
        printed = bamsift.text(commands.get(ending, ending), "in.bam")
        assert (tmp_path / f"qc.{ending}").read_text() == printed


def test_filter_reports_on_both_sides(bamsift, sample, tmp_path):
    options = "--batch-size 100K -q 20 --sort coordinate --qc-input before --qc after -o out.bam"
    result = bamsift("filter", options, sample.path, "--reference", sample.fasta)
    assert "the input is not sorted" in result.stderr
    assert "the output is not" not in result.stderr
    assert (tmp_path / "before.coverage.tsv").read_text().count("\n") == 1
    assert read_summary(tmp_path / "before.summary.tsv")["mean_depth"] == "NA"
    for prefix, path in (("before", sample.path), ("after", "out.bam")):
        bamsift("qc -o alone", path, "--reference", sample.fasta)
        for ending in ("stats", "flagstat", "idxstats", "coverage.tsv"):
            ours = (tmp_path / f"{prefix}.{ending}").read_text()
            assert ours == (tmp_path / f"alone.{ending}").read_text()


def test_many_contigs_and_a_huge_one(bamsift, samtools, tmp_path):
    contigs = {f"c{i}": 1000 for i in range(100000)} | {"huge": 2**31 - 1}
    places = [(i, 5) for i in range(0, 100000, 37)] + [(100000, 2**31 - 9)]
    records = [Record("r", 0, *place, 9, [(4, "M")], "ACGT", b"\x20" * 4) for place in places]
    Bam(contigs, records).write(tmp_path / "in.bam")
    bamsift("qc -o qc in.bam")
    assert (tmp_path / "qc.idxstats").read_text() == samtools.text("idxstats in.bam")
    assert (tmp_path / "qc.coverage.tsv").read_text() == samtools.text("coverage in.bam")


@pytest.mark.parametrize("records", [[], [Record("r", 4, seq="ACGT")]], ids=["empty", "unaligned"])
def test_input_without_contigs(bamsift, samtools, tmp_path, records):
    Bam({}, records, "@HD\tVN:1.6\n").write(tmp_path / "in.bam")
    bamsift("qc -o qc in.bam")
    assert rows((tmp_path / "qc.stats").read_text()) == rows(samtools.text("stats in.bam"))
    assert read_summary(tmp_path / "qc.summary.tsv")["reads"] == str(len(records))


def test_a_clip_cannot_ask_for_a_report_of_any_size(bamsift, tmp_path):
    Bam({"c": 9}, [Record("r", 0, 0, 1, 9, [(10**8, "H"), (1, "M")], "A")]).write(
        tmp_path / "in.bam"
    )
    assert "limit" in bamsift.fails("stats in.bam")
    bamsift("qc -o qc in.bam")
