"""--mark-duplicates against samtools' fixmate, sort and markdup."""

import copy
import random
import re

import pytest

from helpers import Bam, Record, read_bam, read_summary

CONTIGS = {"chr1": 100000, "chr2": 100000}
GROUPS = {"a1": "A", "a2": "A", "b": "B"}
HEADER = "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in CONTIGS.items())
HEADER += "".join(f"@RG\tID:{group}\tLB:{library}\n" for group, library in GROUPS.items())
DUPLICATE = 0x400


def random_read(rng, name, flag, places):
    """Its unclipped ends are among few, whatever its clips."""
    before, after, gap = rng.choice([0, 0, 3]), rng.choice([0, 0, 5]), rng.choice([0, 0, 0, 2])
    middle = [(10, "M"), (gap, "D"), (20 - before - after, "M")]
    cigar = [op for op in [(before, rng.choice("SH")), *middle, (after, "S")] if op[0]]
    flag |= rng.choice([0, 0x10]) | rng.choice([0, 0, DUPLICATE])
    contig = int(rng.random() < 0.1)
    record = Record(name, flag, contig, rng.choice(places) + before, 60, cigar)
    record.seq = "A" * record.total("MS")
    record.qual = bytes(rng.choices([14, 15, 40], [1, 1, 40], k=len(record.seq)))
    return record


def random_template(rng, number):
    name = f"m:1:cell:1:{rng.randrange(2)}:{number}:{rng.randrange(9999)}"
    start = 100 + 7 * rng.randrange(60)
    ends = rng.choice([[0x41, 0x81]] * 4 + [[0]])
    places = rng.sample([[start], [start + 200]], 2)
    records = [random_read(rng, name, *end) for end in zip(ends, places, strict=False)]
    if rng.random() < 0.1:
        records[-1].flag |= 4
    if rng.random() < 0.05:
        for record in records:
            record.flag |= 0x200
    if rng.random() < 0.2:
        records.append(random_read(rng, name, ends[0] | rng.choice([0x100, 0x800]), [start]))
    tags = {"RG": ("Z", rng.choice(["a1", "a2"])), "RX": ("Z", rng.choice(["AC", "ACG"]))}
    for record in records:
        record.tags = dict(tags)
    return records


@pytest.fixture(scope="module")
def records():
    rng = random.Random(7)
    return [record for number in range(3000) for record in random_template(rng, number)]


def marked(written):
    return {(r.name, r.flag & 0x9C4) for r in written if r.flag & DUPLICATE}


def ours(bamsift, tmp_path, records, options=""):
    data = Bam(CONTIGS, records, HEADER).write(tmp_path / "in.bam").read_bytes()
    return read_bam(bamsift("filter --mark-duplicates -u", options, stdin=data).stdout).records


def theirs(samtools, tmp_path, records, options=""):
    data = Bam(CONTIGS, records, HEADER).write(tmp_path / "in.bam").read_bytes()
    for command in ("fixmate -m -u - -", "sort -u", f"markdup -c -u -f counts {options} - -"):
        data = samtools(command, stdin=data).stdout
    return read_bam(data).records


def mapped_primaries(keys):
    return {(name, flag) for name, flag in keys if not flag & 0x904}


@pytest.mark.parametrize("options", ["", "--barcode-tag RX"])
def test_the_marks_are_samtools(bamsift, samtools, tmp_path, records, options):
    wanted = marked(theirs(samtools, tmp_path, records, options))
    got = ours(bamsift, tmp_path, records, options)
    assert mapped_primaries(marked(got)) == mapped_primaries(wanted)
    losers = {name for name, _ in mapped_primaries(wanted)}
    assert 0.1 < len(losers) / 3000 < 0.9
    expected = copy.deepcopy(records)
    for record in expected:
        record.flag = record.flag & ~DUPLICATE | (DUPLICATE if record.name in losers else 0)
    assert got == expected


def test_orphans_that_tie_go_by_the_order_of_the_input(bamsift, samtools, tmp_path):
    orphans = [Record(f"r{i}", 0x41, 0, i % 9, 60, [(1, "M")], "A", b"\x20") for i in range(99)]
    random.Random(2).shuffle(orphans)
    wanted = marked(theirs(samtools, tmp_path, orphans))
    assert marked(ours(bamsift, tmp_path, orphans)) == wanted
    assert len(wanted) == 99 - 9


def test_single_reads_of_one_name_are_not_mates(bamsift, samtools, tmp_path):
    """fixmate would make pairs of them, so markdup is run without it."""
    rng = random.Random(5)
    reads = [random_read(rng, f"r{i // 2}", 0, range(100, 200)) for i in range(400)]
    reads.sort(key=lambda r: (r.contig, r.position))
    got = ours(bamsift, tmp_path, reads)
    assert got == read_bam(samtools("markdup -c -u in.bam -").stdout).records
    assert marked(got)


def test_a_barcode_tag_that_no_read_has(bamsift, tmp_path, records):
    last = Record("last", 0, 0, 5, 60, [(9, "M")], tags={"UB": ("Z", "A")})
    assert ours(bamsift, tmp_path, [Record("unmapped", 4)], "--barcode-tag UB")
    assert ours(bamsift, tmp_path, [*records, last], "--barcode-tag UB --batch-size 20K")
    assert "tag BU" in bamsift.fails("filter --mark-duplicates --barcode-tag BU -o out.bam in.bam")


def test_order_and_memory_change_no_pair(bamsift, tmp_path, records):
    whole = {r.name for r in records if r.flag & 0x80} - {r.name for r in records if r.flag & 4}
    shuffled = random.Random(1).sample(records, len(records))
    held = ours(bamsift, tmp_path, shuffled)
    assert ours(bamsift, tmp_path, shuffled, "--memory 500K --batch-size 20K -@ 2") == held
    wanted = marked(r for r in ours(bamsift, tmp_path, records) if r.name in whole)
    assert marked(r for r in held if r.name in whole) == wanted


def test_libraries_are_kept_apart(bamsift, tmp_path, records):
    """The second library has the same reads, even by name."""
    twins = copy.deepcopy(records)
    for twin in twins:
        twin.tags["RG"] = ("Z", "b")
    alone = [record.flag for record in ours(bamsift, tmp_path, records)]
    together = ours(
        bamsift, tmp_path, records + twins, "--qc qc --gate output.library:B:duplicate_pairs>0"
    )
    assert [record.flag for record in together] == alone * 2
    summary = read_summary(tmp_path / "qc.summary.tsv")
    for metric in ("duplicate_pairs", "examined_singles", "estimated_library_size"):
        assert int(summary[metric]) == 2 * int(summary[f"library:A:{metric}"]) > 0
        assert summary[f"library:A:{metric}"] == summary[f"library:B:{metric}"]


def test_the_counts_are_samtools(bamsift, samtools, tmp_path, records):
    theirs(samtools, tmp_path, records)
    counts = dict(re.findall(r"(?m)^([A-Z_ ]+): (\d+)$", (tmp_path / "counts").read_text()))
    ours(bamsift, tmp_path, records, "--qc-input qc")
    got = read_summary(tmp_path / "qc.summary.tsv")
    assert 2 * int(got["examined_pairs"]) == int(counts["PAIRED"])
    assert 2 * int(got["duplicate_pairs"]) == int(counts["DUPLICATE PAIR"])
    assert got["examined_singles"] == counts["SINGLE"]
    assert got["duplicate_singles"] == counts["DUPLICATE SINGLE"]
    assert abs(int(got["estimated_library_size"]) - int(counts["ESTIMATED_LIBRARY_SIZE"])) <= 1


def test_optical_duplicates(bamsift, tmp_path):
    rng = random.Random(3)
    spots = {(rng.randrange(2), rng.randrange(3000), rng.randrange(3000)) for _ in range(400)}
    formats = {0: "m:1:cell:1:7:{}:{}", 1: "old:1:8:{}:{}#0"}
    names = [formats[tile].format(x, y) for tile, x, y in spots] + ["unlike", "a:b:c:d"]
    pairs = [
        Record(name, flag, 0, at, 60, [(9, "M")])
        for name in names
        for flag, at in ((0x41, 5), (0x91, 50))
    ]
    ours(bamsift, tmp_path, pairs, "--optical-distance 100 --qc qc")
    wanted = sum(
        any(
            o < s and o[0] == s[0] and s[1] - o[1] <= 100 and abs(s[2] - o[2]) <= 100 for o in spots
        )
        for s in spots
    )
    summary = read_summary(tmp_path / "qc.summary.tsv")
    assert int(summary["optical_duplicate_pairs"]) == wanted > 0
    assert int(summary["duplicate_pairs"]) == len(names) - 1


def test_rounds_may_end_inside_a_pile(bamsift, tmp_path):
    """Each tile has a row of spots, of which every other one is near the one before it."""
    rng = random.Random(4)
    names = [f"m:1:c:1:{i % 7}:{i // 14 * 1000 + i // 7 % 2}:5" for i in range(14000)]
    pile = [
        Record(name, flag, 0, at, 60, [(1, "M")], "A", bytes([30 if name == names[77] else 20]))
        for name in names
        for flag, at in ((0x41, 5), (0x91, 50))
    ]
    pile += [Record(f"{at}.{i}", 0, 0, at, 60, [(1, "M")]) for at in (5, 9) for i in range(9000)]
    rng.shuffle(pile)
    options = "--optical-distance 100 --qc qc --memory 500K --batch-size 20K -@ 2"
    kept = {r.name for r in ours(bamsift, tmp_path, pile, options) if not r.flag & DUPLICATE}
    assert kept == {names[77], next(r.name for r in pile if r.name.startswith("9."))}
    assert read_summary(tmp_path / "qc.summary.tsv")["optical_duplicate_pairs"] == "7000"


def test_rules_see_the_new_flags(bamsift, tmp_path, records):
    rules = "-F 0x600 --pairs both --sort name"
    Bam(CONTIGS, ours(bamsift, tmp_path, records), HEADER).write(tmp_path / "marked.bam")
    wanted = read_bam(bamsift("filter marked.bam", rules).stdout).records
    assert 0 < len(wanted) < len(records)
    for options in ("", "--grouped --batch-size 9K", "--memory 500K --batch-size 20K"):
        assert ours(bamsift, tmp_path, records, f"{rules} {options}") == wanted


def test_large_input_is_spilt_or_read_again(built, bamsift, device, tmp_path):
    built("bamsift-simulate")("--reads 200k --level 1 --sorted --reference ref.fa -o in.bam")
    command = "filter --no-PG --verbose -u --mark-duplicates -F 0x400 -q 30 --pairs both"
    limits = "--memory 24M" if device == "cpu" else "--memory 170M --gpu-memory 128M"
    piped = bamsift(command, limits, stdin=(tmp_path / "in.bam").read_bytes())
    named = bamsift(command, limits, "in.bam")
    assert "merge" in piped.stderr
    assert "spool" not in named.stderr
    same = piped.stdout == named.stdout == bamsift(command, "in.bam --device cpu").stdout
    assert same


def test_reading_again_begins_in_the_header_block(bamsift, tmp_path, records):
    wanted = ours(bamsift, tmp_path, records)
    again = bamsift("filter --mark-duplicates --memory 1M --gpu-memory 128M in.bam")
    assert read_bam(again.stdout).records == wanted


def test_no_records(bamsift, tmp_path):
    assert ours(bamsift, tmp_path, [], "--qc qc --pairs both") == []
    assert read_summary(tmp_path / "qc.summary.tsv")["estimated_library_size"] == "NA"
