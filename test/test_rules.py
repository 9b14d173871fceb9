"""filter's own rules against their definitions, and what becomes of the records that fail."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from helpers import Bam, Record, read_bam, read_summary
from helpers.definitions import clips_on_contig, count_errors, gap_openings, within_edits

EXCLUDED = [(0, 8100, 8101), (0, 200, 3000), (4, 8000, 9000)]


def overlaps_excluded(r):
    end = max(r.position + 1, r.position if r.flag & 4 else r.end)
    return any(
        r.contig == contig and r.position < last and end > first for contig, first, last in EXCLUDED
    )


def on_one_contig(r):
    return not r.flag & 0xC and r.contig == r.mate_contig


def orientation(r):
    if bool(r.flag & 0x10) == bool(r.flag & 0x20):
        return "ff"
    leftmost = r.tlen > 0 if r.tlen else r.position < r.mate_position
    tied = not r.tlen and r.position == r.mate_position
    return "fr" if tied or leftmost != bool(r.flag & 0x10) else "rf"


def length(r):
    return len(r.seq) or r.total("MIS=X")


def about_alignment(passes):
    return lambda r, ref: r.aligned and passes(r, ref)


def clips(r, ref):
    return clips_on_contig(r, len(ref), "SH")


def about_errors(passes):
    def rule(r, ref):
        errors = count_errors(r, len(ref), ref)
        return not errors.source or passes(r, errors)

    return about_alignment(rule)


# In the order of the verdicts: option, verdict, and whether a record passes.
RULES = [
    ("--max-mapq 60", "mapq", lambda r, _: r.mapq <= 60),
    ("--exclude-regions out.bed", "excluded_regions", lambda r, _: not overlaps_excluded(r)),
    (
        "--min-length 17 --max-length 250",
        "length",
        lambda r, _: not length(r) or 17 <= length(r) <= 250,
    ),
    ("--same-contig", "same_contig", lambda r, _: not r.flag & 1 or on_one_contig(r)),
    (
        "--orientation fr",
        "orientation",
        lambda r, _: not r.flag & 1 or (on_one_contig(r) and orientation(r) == "fr"),
    ),
    (
        "--min-insert 50 --max-insert 800",
        "insert",
        lambda r, _: not r.flag & 1 or 50 <= abs(r.tlen) <= 800,
    ),
    ("--min-mean-quality 24.5", "mean_quality", lambda r, _: 2 * sum(r.qual) >= 49 * len(r.qual)),
    ("-e pos!=1", "expression", lambda r, _: r.position != 0),
    (
        "--min-aligned-length 36",
        "aligned_length",
        about_alignment(lambda r, _: r.total("MI=X") >= 36),
    ),
    (
        "--min-aligned-fraction 0.75",
        "aligned_fraction",
        about_alignment(lambda r, ref: r.total("MI=X") >= 3 * sum(clips(r, ref))),
    ),
    ("--max-clip 12", "clip", about_alignment(lambda r, ref: max(clips(r, ref)) <= 12)),
    ("--max-indel-bases 3", "indel_bases", about_alignment(lambda r, _: r.total("ID") <= 3)),
    ("--max-mismatches 4", "mismatches", about_errors(lambda _, e: e.mismatches <= 4)),
    (
        "--min-gap-compressed-identity 95%",
        "gap_compressed_identity",
        about_errors(
            lambda r, e: (
                e.matches >= Fraction(95, 100) * (e.matches + e.mismatches + gap_openings(r))
            )
        ),
    ),
    (
        "--max-edits 5",
        "edits",
        about_alignment(lambda r, ref: not r.seq or within_edits(r, ref, "5")),
    ),
]
ALL_RULES = " ".join(option for option, _, _ in RULES)
VARIANTS = [
    (
        "--orientation rf",
        lambda r, _: not r.flag & 1 or (on_one_contig(r) and orientation(r) == "rf"),
    ),
    (
        "--orientation FF",
        lambda r, _: not r.flag & 1 or (on_one_contig(r) and orientation(r) == "ff"),
    ),
    (
        "--max-clip 10%",
        about_alignment(
            lambda r, ref: 10 * max(clips(r, ref)) <= r.total("MI=X") + sum(clips(r, ref))
        ),
    ),
    (
        "--max-clip 0 --ignore-hard-clips",
        about_alignment(lambda r, ref: not max(clips_on_contig(r, len(ref), "S"))),
    ),
]


@pytest.fixture
def run(bamsift, sample, tmp_path):
    names = list(sample.genome)
    (tmp_path / "out.bed").write_text("".join(f"{names[c]}\t{a}\t{b}\n" for c, a, b in EXCLUDED))
    return lambda *options: (
        read_bam(
            bamsift("filter -u --reference", sample.fasta, sample.path, *options).stdout
        ).records
    )


@pytest.fixture(scope="module")
def reasons(sample):
    return [
        [name for _, name, passes in RULES if not passes(r, sample.reference_of(r))]
        for r in sample.records
    ]


def explained(record, names):
    return replace(record, tags=record.tags | {"yr": ("Z", ",".join(names))})


@pytest.mark.parametrize(("option", "passes"), [(rule[0], rule[2]) for rule in RULES] + VARIANTS)
def test_each_rule(run, sample, option, passes):
    wanted = [r for r in sample.records if passes(r, sample.reference_of(r))]
    assert run(option) == wanted
    assert 0 < len(wanted) < len(sample.records)


@pytest.mark.parametrize("options", ["--batch-size 40K -@ 3", "--sort coordinate --calmd"])
def test_rejects_name_every_rule_that_they_failed(run, sample, reasons, tmp_path, options):
    kept = run(ALL_RULES, "--rejects rejects.bam", options)
    rejects = read_bam(tmp_path / "rejects.bam").records
    assert rejects == [
        explained(r, why) for r, why in zip(sample.records, reasons, strict=True) if why
    ]
    assert sorted(r.name for r in kept + rejects) == sorted(r.name for r in sample.records)


def test_marking_keeps_every_record(run, sample, reasons):
    assert run(ALL_RULES, "--mark") == [
        replace(explained(r, why), flag=r.flag | 0x200) if why else r
        for r, why in zip(sample.records, reasons, strict=True)
    ]


def test_marking_again_replaces_the_reasons(bamsift, sample):
    first = bamsift("filter -u --mark -q 30", sample.path).stdout
    again = read_bam(bamsift("filter --mark --max-mapq 4", stdin=first).stdout).records
    assert [r.tag("yr") for r in again] == ["mapq" if r.mapq > 4 else None for r in sample.records]


@pytest.mark.parametrize("options", ["", "--mark", "--rejects rejects.sam"])
def test_reports_count_a_record_under_its_first_failure(run, reasons, tmp_path, options):
    run(ALL_RULES, "--qc qc", options)
    summary = read_summary(tmp_path / "qc.summary.tsv")
    counted = {
        name.removeprefix("rejected_by_"): int(n)
        for name, n in summary.items()
        if "rejected_by" in name and n != "0"
    }
    assert counted == Counter(why[0] for why in reasons if why)
    assert int(summary["input_records"]) == len(reasons)


def test_pairs_without_an_insert_size_fail_and_reads_without_qualities_are_counted(
    bamsift, tmp_path
):
    records = [Record("single", 4, seq="AC"), Record("pair", 5, seq="AC"), Record("bare", 4)]
    Bam({}, records).write(tmp_path / "in.bam")
    result = bamsift("filter --max-insert 9 --min-mean-quality 9 --min-length 2 in.bam")
    assert [r.name for r in read_bam(result.stdout).records] == ["single", "bare"]
    assert "2 that a rule could not check" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--min-length 9 --max-length 8", "--min-length is above --max-length"),
        ("--orientation rr", "fr, rf or ff"),
        ("--min-mean-quality 94", "0 to 93"),
        ("--mark --rejects out.bam", "rejected records"),
    ],
)
def test_wrong_usage(bamsift, options, cause):
    assert cause in bamsift.fails("filter in.bam", options, status=2)
