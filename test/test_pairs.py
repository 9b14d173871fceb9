"""--pairs against its definition, in every order and by every route."""

import random
from collections import defaultdict

import pytest

from helpers import Bam, Record, aligned_read, read_bam, read_table

CONTIGS = {"chr1": 100000}
RULES = "-q 20 -F 0x200"
SQ = "@SQ\tSN:chr1\tLN:100000\n"


def random_template(rng, name):
    ends = rng.choice([[0x41, 0x81]] * 6 + [[0x41], [0x81], [0], []])
    extras = [
        rng.choice(ends or [0x41]) | rng.choice([0x100, 0x800])
        for _ in range(rng.choice([0, 0, 0, 1, 3]))
    ]
    flags = [flag | (0x200 if rng.random() < 0.1 else 0) for flag in ends + extras]
    rng.shuffle(flags)
    return [
        Record(
            name, flag, 0, rng.randrange(9000), rng.choice([0, 30, 30]), [(80, "M")], "ACGT" * 20
        )
        for flag in flags
    ]


@pytest.fixture(scope="module")
def grouped():
    rng = random.Random(6)
    return [record for i in range(3000) for record in random_template(rng, f"read{i}")]


def own_verdict(record):
    return "flags" if record.flag & 0x200 else "mapq" if record.mapq < 20 else "kept"


def verdicts(records, mode):
    primaries = defaultdict(list)
    for record in records:
        if not record.flag & 0x900:
            primaries[record.name].append(own_verdict(record) == "kept")

    def verdict(record):
        own, passed = own_verdict(record), primaries[record.name]
        if not record.flag & 1 or not passed:
            return own
        if mode == "both" and own == "kept":
            return "orphan" if len(passed) < 2 else "kept" if all(passed) else "mate"
        if mode == "either" and own == "mapq" and not record.flag & 0x900 and any(passed):
            return "kept"
        return "mate" if own == "kept" and not any(passed) else own

    return [verdict(record) for record in records]


def check(bamsift, tmp_path, records, mode, options, header=""):
    """Returns the stages that the run went through."""
    data = Bam(CONTIGS, records, header + SQ).write(tmp_path / "in.bam").read_bytes()
    run = bamsift("filter --verbose --per-read t.tsv --pairs", mode, RULES, options, stdin=data)
    wanted = verdicts(records, mode)
    assert [row["verdict"] for row in read_table(tmp_path / "t.tsv")] == wanted
    kept = [record for record, verdict in zip(records, wanted, strict=True) if verdict == "kept"]
    assert read_bam(run.stdout).records == kept
    return run.stderr


@pytest.mark.parametrize("mode", ["both", "either"])
@pytest.mark.parametrize("options", ["", "--memory 500K --batch-size 20K -@ 2"])
def test_any_order(bamsift, tmp_path, grouped, device, mode, options):
    stages = check(bamsift, tmp_path, random.Random(1).sample(grouped, len(grouped)), mode, options)
    assert ("merge" in stages) == (bool(options) and device == "cpu")


@pytest.mark.parametrize("mode", ["both", "either"])
@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("@HD\tVN:1.6\tGO:query\n", "--batch-size 5K -@ 2"),
        ("@HD\tVN:1.6\tSO:queryname\n", ""),
        ("", "--grouped --batch-size 1"),
    ],
)
def test_adjacent_mates_need_no_spool(bamsift, tmp_path, grouped, mode, header, options):
    assert "spool" not in check(bamsift, tmp_path, grouped, mode, options, header)


def test_natural_order_may_interleave_names(bamsift, tmp_path):
    records = [
        Record(f"r{zeros}{number}", flag, 0, 5, 0 if zeros == "0" and flag == 0x41 else 30)
        for number in range(1, 2000)
        for flag in (0x41, 0x81)
        for zeros in ("", "0", "00")
    ]
    check(bamsift, tmp_path, records, "both", "--batch-size 1", "@HD\tVN:1.6\tSO:queryname\n")


def test_a_template_longer_than_a_batch(bamsift, tmp_path):
    flags = [0x41, *[0x141] * 4000, 0x81]
    records = [Record("one", flag, 0, 5, 30, seq="ACGT" * 10) for flag in flags]
    check(bamsift, tmp_path, records, "both", "--grouped --batch-size 1")


def test_rejects_give_their_reasons(bamsift, tmp_path):
    reads = [("a", 0x41, 30), ("b", 0x41, 30), ("c", 0x81, 0), ("a", 0x81, 0)]
    Bam(CONTIGS, [Record(name, flag, 0, 5, mapq) for name, flag, mapq in reads]).write(
        tmp_path / "in.bam"
    )
    bamsift("filter -q 20 --pairs both --rejects out.bam -o /dev/null in.bam")
    reasons = [record.tag("yr") for record in read_bam(tmp_path / "out.bam").records]
    assert reasons == ["mate", "orphan", "mapq,orphan", "mapq"]


def test_a_rescued_read_is_tagged(bamsift, sample, tmp_path):
    records = [aligned_read("r", sample.genome, 2, at, [(50, "M")]) for at in (100, 1090000)]
    records[0].flag, records[1].flag, records[1].mapq = 0x41, 0x81, 0
    Bam(sample.bam.contigs, records).write(tmp_path / "in.bam")
    run = bamsift("filter -q 9 --pairs either --calmd --rescore in.bam --reference", sample.fasta)
    assert [(r.tag("MD"), r.tag("ys")) for r in read_bam(run.stdout).records] == [("50", 50)] * 2


@pytest.mark.parametrize("mode", ["both", "either"])
@pytest.mark.parametrize("order", ["", "--grouped"])
def test_a_rule_on_scores_counts_for_the_pair(bamsift, sample, tmp_path, mode, order):
    records = []
    for name, lengths in {"a": (60, 60), "b": (60, 30), "c": (30, 30)}.items():
        for flag, length in zip((0x41, 0x81), lengths, strict=True):
            read = aligned_read(name, sample.genome, 2, 100, [(length, "M")])
            read.flag, read.position = flag, 103  # so that it has a better path to be traced
            records.append(read)
    Bam(sample.bam.contigs, records).write(tmp_path / "in.bam")
    options = "--min-score 50 --traceback in.bam --reference"
    kept = read_bam(bamsift("filter --pairs", mode, order, options, sample.fasta).stdout).records
    wanted = [("a", "60=")] * 2 + [("b", "60="), ("b", "30=")] * (mode == "either")
    assert [(record.name, record.tag("ya")) for record in kept] == wanted


def test_grouped_cannot_be_in_coordinate_order(bamsift, tmp_path):
    Bam(CONTIGS, [], "@HD\tVN:1.6\tSO:coordinate\n" + SQ).write(tmp_path / "in.bam")
    assert "coordinate" in bamsift.fails("filter --pairs both --grouped -o out.bam in.bam")
    assert read_bam(bamsift("filter --pairs both in.bam").stdout).records == []


@pytest.mark.parametrize("mode", ["both", "either"])
@pytest.mark.parametrize("batch", ["1", "8M"])
def test_a_header_that_wrongly_calls_mates_adjacent_loses_no_read(bamsift, tmp_path, batch, mode):
    records = [Record(f"r{i}", flag, seq="A") for flag in (77, 141) for i in range(3000)]
    Bam({}, records, "@HD\tVN:1.6\tGO:query\n").write(tmp_path / "in.bam")
    assert "not adjacent" in bamsift.fails(
        "filter -o out.bam in.bam --pairs", mode, "--batch-size", batch
    )
