"""view, against samtools."""

import gzip
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from helpers import Bam, Program, bgzf, read_bam

GROUPS = "@RG\tID:a\tLB:one\n@RG\tID:b\tLB:two\n@RG\tID:c\tLB:one\n"
BED = "chr1\t100\t900\nchr2\t4000\t4001\nchr1\t8000\t20000\nchr1\t500\t1200\n"
BED += "long\t900000\t1100000\nother\t1\t2\n"


@pytest.fixture(scope="module")
def shelf(sample, tmp_path_factory):
    """A sorted file with read groups and barcodes in three formats, and lists to go with it."""
    folder, rng, records = tmp_path_factory.mktemp("view"), random.Random(2), []
    for record in sorted(sample.records, key=lambda r: (r.contig % 99, r.position)):
        more = {
            "RG": ("Z", rng.choice("abc")),
            "CB": rng.choice([("Z", "AAC-1"), ("Z", "AAC"), ("A", "7"), ("c", -7), ("I", 7)]),
        }
        tags = record.tags | {name: tag for name, tag in more.items() if rng.random() < 0.8}
        records.append(replace(record, tags=tags))
    text = sample.bam.text.replace("unsorted\tGO:query", "coordinate").replace(
        "@PG", GROUPS + "@PG"
    )
    # Small blocks that records cross, so that a region spans many.
    (folder / "in.bam").write_bytes(bgzf(Bam(sample.bam.contigs, records, text).encode(), 3000))
    for ending in ("", ".fai"):
        shutil.copy(f"{sample.fasta}{ending}", folder)
    samtools = Program(Path(shutil.which("samtools")), folder, {})
    for command in (
        "index in.bam",
        "view -O sam.gz --write-index -o in.sam.gz in.bam",
        # CRAM cannot hold reads that overhang a contig.
        'view -T ref.fa -F 4 -e length(seq)>0&&rname!="tiny"&&endpos<9000'
        " --write-index -o in.cram in.bam",
    ):
        samtools(command)
    (folder / "in.bed").write_text(BED)
    (folder / "names").write_text("".join(r.name + "\n" for r in records[::7]))
    (folder / "groups").write_text("a\nc\n")
    (folder / "barcodes").write_text("AAC-1\n-7\n")
    return folder


@pytest.fixture(autouse=True)
def _inputs(shelf, tmp_path):
    for path in shelf.iterdir():
        (tmp_path / path.name).symlink_to(path)


SELECTIONS = [
    "",
    "-f 1 -G 48 --rf 0xc0",
    "-q 20 -F UNMAP,SECONDARY -G 0x400 -G 0x200",
    "-m 100",
    "-s 7.25",
    "--subsample 0.5",
    "--subsample-seed 3 --subsample 0.1",
    "-L in.bed",
    "-N names",
    "-r a -r b",
    "-R groups",
    "-l one",
    "-l absent",
    "-d CB",
    "-d CB:7 -d CB:AAC",
    "-D CB:barcodes",
    "-d Xi:-2147483648",
    "-e [NM]<=2",
    '-e library=="two"&&rname=~"^chr" -q 5',
    "-x NM -x RG,XZ",
    "--keep-tag RG,NM -x RG",
    "-x ^CB",
    "--keep-tag=",
    "-q 20 --add-flags DUP --remove-flags 0x3",
    "-p -q 20 -x RG --add-flags DUP",
]


@pytest.mark.parametrize("options", SELECTIONS)
def test_sam_equals_samtools(bamsift, samtools, options):
    command = f"view --no-PG -h {options} in.bam"
    assert bamsift.lines(command, "--batch-size 100K -@ 2") == samtools.lines(command)


@pytest.mark.parametrize(
    "options", [options for options in SELECTIONS if "-p" not in options][1::2]
)
def test_filter_takes_the_same_options(bamsift, samtools, options):
    wanted = read_bam(samtools("view --no-PG -u in.bam", options).stdout)
    assert read_bam(bamsift("filter --no-PG -u in.bam", options).stdout) == wanted


@pytest.mark.parametrize("name", ["in.bam", "in.sam.gz", "in.cram"])
@pytest.mark.parametrize(
    "regions",
    [
        "chr1",
        "chr2:4,000-4,100 chr1:8100-8100 chr1:8000-9000 bare long:1000000",
        "* tiny",
        ".",
        "-M chr2:4000-4100 chr1:8100-8100 chr1:8000-9000 *",
        "-M -L in.bed",
        "-M -L in.bed chr1:1000-8100 long",
        "--regions-file in.bed -q 20",
        "-L in.bed chr1:1000-8100",
    ],
)
def test_regions_equal_samtools(bamsift, samtools, name, regions):
    command = f"view -T ref.fa {name} {regions}"
    assert bamsift.lines(command) == samtools.lines(command)


def test_random_regions_equal_samtools(bamsift, samtools, sample):
    rng, regions = random.Random(4), []
    for name, length in rng.choices(list(sample.bam.contigs.items()), k=60):
        start = rng.randint(1, length)
        regions.append(f"{name}:{start}-{start + rng.choice([0, 10, 300, 40000])}")
    for options in ("", "-M"):
        command = ("view in.bam", options, *regions)
        assert bamsift.lines(*command, "--batch-size 10K") == samtools.lines(*command)


@pytest.mark.parametrize(
    "options",
    [
        "-H in.bam",
        "-h --no-header in.bam tiny",
        "-c in.bam",
        "-c -q 20 -f 0x20 -s 1.5 -L in.bed -T ref.fa in.cram",
        "-c -d RG:a -T ref.fa in.cram chr2",
        "-X in.bam in.bam.bai chr2",
    ],
)
def test_headers_and_counts_equal_samtools(bamsift, samtools, options):
    assert bamsift.text("view --no-PG", options) == samtools.text("view --no-PG", options)


@pytest.mark.parametrize("options", ["-b", "-1", "-u", "-bhS -O bam,level=2"])
def test_bam_equals_samtools(bamsift, samtools, options):
    command = f"view --no-PG {options} in.sam.gz"
    assert read_bam(bamsift(command).stdout) == read_bam(samtools(command).stdout)


@pytest.mark.parametrize("options", ["-t ref.fa.fai", "-T ref.fa"])
def test_sam_without_a_header_takes_its_contigs_from_the_reference(bamsift, samtools, options):
    text = samtools("view in.bam").stdout
    wanted = samtools("view --no-PG -b", options, stdin=text).stdout
    assert read_bam(bamsift("view --no-PG -b", options, stdin=text).stdout) == read_bam(wanted)


@pytest.mark.parametrize("ending", ["bam", "sam", "sam.gz", "cram"])
def test_unselected_records_equal_samtools(bamsift, samtools, ending):
    options = "-T ref.fa -q 20 -x RG in.cram" + (" --write-index" if ending != "sam" else " -h")
    bamsift(f"view {options} --batch-size 50K -o kept.{ending} -U rest.{ending}")
    samtools(f"view {options} -o kept0.{ending} -U rest0.{ending}")
    for name in ("kept", "rest"):
        got, wanted = (
            samtools.lines(
                f"view -T ref.fa {name}{mark}.{ending}", "" if ending == "sam" else "chr1"
            )
            for mark in ("", "0")
        )
        assert got == wanted
        assert got


def test_lists_can_be_negated(bamsift, shelf):
    records = read_bam(shelf / "in.bam").records
    names = set((shelf / "names").read_text().split())
    got = read_bam(bamsift("view -b -N ^names -R ^groups -n in.bam").stdout)
    assert got.records == [r for r in records if r.name not in names and r.tag("RG") == "b"]
    assert [line for line in got.text.splitlines() if "@RG" in line] == ["@RG\tID:b\tLB:two"]


def test_counts_can_be_saved(bamsift, sample, tmp_path):
    bamsift("view -c -o count --save-counts counts.json -q 20 in.bam")
    kept = sum(r.mapq >= 20 for r in sample.records)
    assert (tmp_path / "count").read_text() == f"{kept}\n"
    assert json.loads((tmp_path / "counts.json").read_text()) == {
        "records_processed": len(sample.records),
        "records_filter_accepted": kept,
        "records_filter_rejected": len(sample.records) - kept,
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\ufeff" + text.replace("\t", "  ").replace("\n", " \n\n")).encode(),
        lambda text: ("track name=x\n#note\n" + text).encode(),
        lambda text: ("chrom\tstart\tend\n" + text).replace("\t", ",").encode(),
        lambda text: text.replace("\t900000", "\t9e+05").replace("\t1100000", "\t1.1e+06").encode(),
        lambda text: gzip.compress(text.strip().encode()),
    ],
)
@pytest.mark.parametrize(("option", "name"), [("-L", "in.bed"), ("-N", "names")])
def test_lists_as_people_save_them(bamsift, samtools, tmp_path, save, option, name):
    (tmp_path / "saved").write_bytes(save((tmp_path / name).read_text()))
    assert bamsift.text("view -c in.bam", option, "saved") == samtools.text(
        "view -c in.bam", option, name
    )


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("view in.bam 1:5-9", 1, "but has chr1"),
        ("view -L plain.bed in.bam", 1, "but has chr1"),
        ("view -M -L plain.bed in.bam", 1, "but has chr1"),
        ("filter --exclude-regions plain.bed in.bam", 1, "but has chr1"),
        ("view in.bam chr1:9-5", 1, "START"),
        ("view -N absent in.bam", 1, "absent"),
        ("view -L plain.bed -o plain.bed in.bam", 1, "plain.bed"),
        ("view -N plain.bed -o plain.bed in.bam", 1, "also an input"),
        ("view -e mapq>> in.bam", 2, "cannot evaluate"),
        ("view -e mapq>1 -e mapq<9 in.bam", 2, "only once"),
        ("view -d RG -d CB in.bam", 2, "one tag"),
        ("view -N names -N ^names in.bam", 2, "mixed"),
        ("view -x NMD in.bam", 2, "two characters"),
        ("view -s 25 in.bam", 2, "SEED.SHARE"),
        ("view -p -U rest.bam in.bam", 2, "rejected"),
        ("view -P in.bam chr1", 2, "-P is not supported"),
        ("view -o out.fq.gz in.bam", 2, "FASTQ"),
        ("filter -m 768M in.bam", 2, "--memory"),
        ("filter -t 8 in.bam", 2, "-@"),
        ("filter -r ref.fa in.bam", 1, "--reference"),
        ("filter -l 1 in.bam", 1, "--level"),
    ],
)
def test_mistakes_are_named(bamsift, tmp_path, command, status, cause):
    (tmp_path / "plain.bed").write_text("1\t5\t9\n")
    assert cause in bamsift.fails(command, status=status)


def test_regions_need_a_sound_file_and_its_index(bamsift, sample, tmp_path):
    assert "index" in bamsift.fails("view", sample.path, "chr1")
    damaged = bytearray((tmp_path / "in.bam").read_bytes())
    damaged[20000] ^= 0x55
    (tmp_path / "bad.bam").write_bytes(damaged)
    shutil.copy(tmp_path / "in.bam.bai", tmp_path / "bad.bam.bai")
    assert "bad.bam: byte" in bamsift.fails("view -c bad.bam chr1")
