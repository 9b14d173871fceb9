"""Several inputs: merged if they are sorted, and otherwise one after another."""

from dataclasses import replace

import pytest

from helpers import Bam, bgzf, read_bam, read_summary


def write_lane(path, sample, records, lines="", order="coordinate", contigs=None):
    contigs = contigs or sample.bam.contigs
    text = f"@HD\tVN:1.6\tSO:{order}\n"
    text += "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in contigs.items())
    if order == "coordinate":
        records = sorted(records, key=lambda r: (r.contig % 99, r.position))
    Bam(contigs, records, text + lines).write(path)
    return records


def tagged(records, **tags):
    return [
        replace(r, tags={name: ("Z", value) for name, value in tags.items()} | r.tags)
        for r in records
    ]


@pytest.mark.parametrize("options", ["", "--batch-size 9K -@ 3", "--sort coordinate --write-index"])
def test_sorted_inputs_give_the_records_of_samtools_merge(
    bamsift, samtools, sample, tmp_path, options
):
    for i in range(5):
        records = tagged(sample.records[i::4] if i < 4 else [], PG=f"p{i}", RG=f"g{i}")
        write_lane(tmp_path / f"{i}.bam", sample, records, f"@RG\tID:g{i}\n@PG\tID:p{i}\n")
    samtools("view -h --no-PG -o 1.sam 1.bam")
    inputs = "4.bam 0.bam 1.sam 2.bam 3.bam"
    samtools("merge --no-PG wanted.bam", inputs)
    result = bamsift(
        "filter --no-PG --verbose -o out.bam",
        options,
        inputs.replace("2.bam", "-"),
        stdin=(tmp_path / "2.bam").read_bytes(),
    )
    got, wanted = read_bam(tmp_path / "out.bam"), read_bam(tmp_path / "wanted.bam")
    assert samtools.lines("view out.bam") == samtools.lines("view wanted.bam")
    assert sorted(got.text.splitlines()) == sorted(wanted.text.splitlines())
    assert "\n  sort " not in result.stderr


@pytest.mark.parametrize("order", ["coordinate", "queryname"])
def test_clashing_ids_are_renamed(bamsift, sample, tmp_path, order):
    same = "@RG\tID:same\tSM:x\n@PG\tID:trim\n@CO\tshared\n"
    lanes = []
    for i in range(3):
        lines = f"{same}@RG\tID:1\tLB:l{i}\tPG:bwa\n@PG\tID:fix\tPP:bwa\n@PG\tID:bwa\tCL:bwa {i}\n"
        records = tagged(sample.records[i:600:6], RG="1", PG="fix") + tagged(
            sample.records[i + 3 : 600 : 6], RG="same"
        )
        lanes.append(write_lane(tmp_path / f"{i}.bam", sample, records, lines, order))
    got = read_bam(bamsift("filter --no-PG 0.bam 1.bam 2.bam").stdout)

    wanted_lines, wanted = same.splitlines(), []
    for i, mark in enumerate(["", "-2", "-3"]):
        wanted_lines += [
            f"@RG\tID:1{mark}\tLB:l{i}\tPG:bwa{mark}",
            f"@PG\tID:fix{mark}\tPP:bwa{mark}",
            f"@PG\tID:bwa{mark}\tCL:bwa {i}",
        ]
        new_tags = {"RG": ("Z", "1" + mark), "PG": ("Z", "fix" + mark)}
        wanted += [replace(r, tags=r.tags | new_tags) if r.tag("PG") else r for r in lanes[i]]
    assert sorted(
        line for line in got.text.splitlines() if line[1:3] not in ("HD", "SQ")
    ) == sorted(wanted_lines)
    assert sorted(got.records, key=lambda r: r.name) == sorted(wanted, key=lambda r: r.name)
    # Rules see the new names.
    second = read_bam(bamsift("filter -l l1 0.bam 1.bam 2.bam").stdout).records
    assert [r.name for r in second] == [r.name for r in lanes[1] if r.tag("PG")]


def test_unsorted_inputs_follow_one_another(bamsift, samtools, sample, tmp_path):
    records = write_lane(tmp_path / "a.bam", sample, sample.records[:900])
    records += write_lane(tmp_path / "b.bam", sample, sample.records[900:], order="unknown")
    samtools("view -h -o empty.sam -f 4 -F 4 a.bam")
    got = read_bam(bamsift("filter --batch-size 70K a.bam empty.sam b.bam").stdout)
    assert got.records == records
    assert got.text.startswith("@HD\tVN:1.6\tSO:unsorted\n")
    bamsift("qc -o qc a.bam b.bam")
    assert (tmp_path / "qc.flagstat").read_text() == samtools.text("flagstat", sample.path)
    assert read_summary(tmp_path / "qc.summary.tsv")["records"] == str(len(records))


@pytest.mark.parametrize(
    ("contigs", "cause"),
    [
        ({"chr1": 9, "2": 8}, "contig 2 is 2 of 8 bases here and chr2 of 8 bases in a.bam"),
        ({"chr1": 7, "chr2": 8}, "contig 1 is chr1 of 7 bases here and chr1 of 9 bases"),
        ({"chr1": 9}, "contig 2 is missing here"),
    ],
)
def test_different_contigs_are_an_error(bamsift, sample, tmp_path, contigs, cause):
    write_lane(tmp_path / "a.bam", sample, [], contigs={"chr1": 9, "chr2": 8})
    write_lane(tmp_path / "b.bam", sample, [], contigs=contigs)
    assert cause in bamsift.fails("filter -o out.bam a.bam b.bam")


@pytest.mark.parametrize("order", ["coordinate", "unsorted"])
def test_damage_is_placed_in_its_own_file(bamsift, sample, tmp_path, order):
    write_lane(tmp_path / "a.bam", sample, sample.records[:50], order=order)
    whole = read_bam(tmp_path / "a.bam")
    (tmp_path / "cut.bam").write_bytes(bgzf(whole.encode()[:-9]))
    message = bamsift.fails(
        "filter -o out.bam a.bam cut.bam", sample.path if order == "unsorted" else ""
    )
    assert "cut.bam: record 50: the input ends inside the record" in message
    whole.records[0].mate_contig = 77
    whole.write(tmp_path / "bad.bam")
    place = "bad.bam: record 1" if order == "unsorted" else "the merged inputs: record 2"
    assert place in bamsift.fails("filter -o out.bam a.bam bad.bam")


def test_a_wrong_claim_of_order_stops_the_merge(bamsift, sample, tmp_path):
    write_lane(tmp_path / "a.bam", sample, sample.records[:50])
    lane = read_bam(tmp_path / "a.bam")
    replace(lane, records=lane.records[::-1]).write(tmp_path / "b.bam")
    assert "out of order" in bamsift.fails("filter -o out.bam a.bam b.bam")


def test_no_input_is_lost(bamsift, sample, tmp_path):
    write_lane(tmp_path / "a.bam", sample, [])
    assert "also an input" in bamsift.fails("filter -o a.bam", sample.path, "a.bam")
    assert "twice" in bamsift.fails("filter - -", status=2)


@pytest.mark.parametrize("order", ["natural", "lexicographical"])
def test_inputs_sorted_by_name_are_merged(bamsift, sample, tmp_path, order):
    def key(r):
        number = int(r.name.strip("r_")) if order == "natural" else 0
        return number, r.name, r.flag & 0xC0

    mates = [replace(r, flag=flag) for r in sample.records[:600] for flag in (0x41, 0x81)]
    records = sorted(mates, key=key)
    for i in range(3):
        write_lane(
            tmp_path / f"{i}.bam", sample, records[i::3], order=f"queryname\tSS:queryname:{order}"
        )
    got = read_bam(bamsift("filter 0.bam 1.bam 2.bam").stdout)
    assert got.records == records
    ascii_order = read_bam(bamsift("filter --sort name-ascii 0.bam 1.bam 2.bam").stdout).records
    assert ascii_order == sorted(records, key=lambda r: (r.name, r.flag))
    assert f"SO:queryname\tSS:queryname:{order}" in got.text


def test_lanes_give_what_their_whole_gives(bamsift, built, samtools, tmp_path):
    built("bamsift-simulate")("--reads 6k --sorted --reference ref.fa -o whole.bam")
    samtools("view -s 1.4 -o a.bam -U b.bam whole.bam")
    samtools("merge -c -p merged.bam a.bam b.bam")
    job = "filter --mark-duplicates -q 20 --pairs both --sort coordinate --write-index -o"
    bamsift(job, "got.bam a.bam b.bam")
    bamsift(job, "wanted.bam merged.bam")
    assert sorted(samtools.lines("view got.bam")) == sorted(samtools.lines("view wanted.bam"))
    assert samtools.text("idxstats got.bam") == samtools.text("idxstats wanted.bam")
