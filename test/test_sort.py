"""sort: the orders against their definitions and samtools, and spilling."""

import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from helpers import Bam, Record, read_bam, read_summary, split_blocks

CONTIGS = {"b": 5000, "a": 5000}
NAME_PARTS = ["r", ":", "_", "!", "~", "0", "00", "1", "01", "9", "10", "123456789", "9" * 25]
TAG_VALUES = [
    *[("A", letter) for letter in "!aB"],
    *[("Z", text) for text in ("", "A", "AB", "b", "A" * 70, "A" * 70 + "C")],
    *[("H", "AB"), ("Bc", [2]), ("BI", [1, 1])],
    *[("c", -3), ("C", 0), ("C", 200), ("s", -300), ("i", 200), ("I", 2**32 - 1)],
    *[("f", value) for value in (-0.0, -3.0, -2.5, 0.5, 200.0, 2.0**32, float("inf"))],
]


def coordinate(record):
    return record.contig < 0, record.contig, record.position, record.flag & 0x10


def within_name(record):
    return record.flag & 0xC0, record.flag & 0x100, record.flag & 0x800


def natural_name(record):
    pieces = re.findall(r"\d+|\D", record.name)
    return [("0", int(p)) if p.isdigit() else (p, 0) for p in pieces], within_name(record)


def ascii_name(record):
    return record.name, within_name(record)


def tag_value(record):
    kind, value = record.tags.get("XX", (None, None))
    rank = 0 if kind is None else {"A": 1, "B": 2, "Z": 3, "H": 3}.get(kind[0], 4)
    return rank, value if rank in (1, 3, 4) else 0


ORDERS = {
    "": (coordinate, "SO:coordinate"),
    "-n": (natural_name, "SO:queryname\tSS:queryname:natural"),
    "-N": (ascii_name, "SO:queryname\tSS:queryname:lexicographical"),
    "-t XX": (lambda r: (tag_value(r), coordinate(r)), "SO:unsorted\tSS:unsorted:XX:coordinate"),
    "-n -t XX": (
        lambda r: (tag_value(r), natural_name(r)),
        "SO:unsorted\tSS:unsorted:XX:queryname:natural",
    ),
}


@pytest.fixture(scope="module")
def tied(tmp_path_factory):
    """Records that tie in every way, and a few larger than a BGZF block. TLEN numbers them."""
    rng = random.Random(4)
    records = []
    for number in range(6000):
        name = "instrument:run:" * rng.randrange(3) + "".join(rng.choices(NAME_PARTS, k=3))
        flag = sum(bit for bit in (0x10, 0x40, 0x80, 0x100, 0x800) if rng.random() < 0.3)
        place = rng.choice([(-1, -1), (0, 7), (0, rng.randrange(5000)), (1, rng.randrange(9))])
        seq = "ACGT" * (25000 if number % 1500 == 9 else rng.randrange(60))
        tags = {"XX": rng.choice(TAG_VALUES)} if rng.random() < 0.9 else {}
        records.append(Record(name, flag | 4, *place, seq=seq, tlen=number, tags=tags))
    header = "@HD\tVN:1.6\tGO:query\tSO:unsorted\tSS:unsorted:old\n"
    header += "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in CONTIGS.items())
    path = tmp_path_factory.mktemp("tied") / "tied.bam"
    return records, Bam(CONTIGS, records, header).write(path)


@pytest.fixture
def little_memory(device):
    """Options under which the smallest of these inputs makes several runs and rounds."""
    if device == "gpu":
        pytest.skip("a GPU's smallest limit holds this input; test_large_input_spills covers it")
    return "--memory 600K --batch-size 30K"


@pytest.mark.parametrize("options", ORDERS)
def test_orders_follow_their_definitions(bamsift, tied, options):
    (records, path), (key, header) = tied, ORDERS[options]
    got = read_bam(bamsift("sort", options, path).stdout)
    assert got.records == sorted(records, key=key)
    assert got.text.startswith(f"@HD\tVN:1.6\t{header}\n")


@pytest.mark.parametrize("options", ORDERS)
def test_spilling_changes_no_byte(bamsift, tied, little_memory, options):
    held = bamsift("sort --no-PG -l 1", options, tied[1]).stdout
    for threads in ("-@ 0", "-@ 3"):
        spilt = bamsift(
            "sort --no-PG -l 1 --verbose",
            options,
            little_memory,
            threads,
            stdin=tied[1].read_bytes(),
        )
        assert "merge" in spilt.stderr
        assert spilt.stdout == held


def test_large_input_spills(built, bamsift, samtools, device):
    """On a GPU, the runs begin in host memory and go on in a file."""
    built("bamsift-simulate")("--reads 200k --level 1 --reference ref.fa -o in.bam")
    limits = "--memory 32M" if device == "cpu" else "--memory 170M --gpu-memory 128M"
    for options in ("", "-t NM"):
        got = bamsift("sort --verbose -u in.bam", limits, options)
        assert "merge" in got.stderr
        wanted = samtools("sort -u in.bam", options)
        same_after_the_header = split_blocks(got.stdout)[1:] == split_blocks(wanted.stdout)[1:]
        assert same_after_the_header


@pytest.mark.parametrize(
    ("order", "options"), [("name", "-n"), ("name-ascii", "-N"), ("tag:XX", "-t XX")]
)
def test_filter_has_the_same_orders(bamsift, tied, order, options):
    wanted = bamsift("sort --no-PG -u", options, tied[1]).stdout
    assert bamsift("filter --no-PG -u --sort", order, tied[1]).stdout == wanted


def test_filter_sorts_by_a_tag_that_it_adds(bamsift, sample):
    got = read_bam(bamsift("filter --tag-errors -F 4 --sort tag:yd", sample.path).stdout).records
    deleted = [record.tag("yd") for record in got]
    assert deleted == sorted(record.total("D") for record in sample.records if record.aligned)


def test_a_file_can_be_sorted_in_place(bamsift, tied, tmp_path):
    (tmp_path / "in.bam").write_bytes(tied[1].read_bytes())
    bamsift("sort -o in.bam in.bam")
    assert read_bam(tmp_path / "in.bam").records == sorted(tied[0], key=coordinate)


def test_the_memory_limit_holds(built, bamsift, sanitized, tmp_path):
    """The records alone are larger than the limit, and so are the threads' usual buffers."""
    if sanitized:
        pytest.skip("a sanitizer takes memory of its own")
    built("bamsift-simulate")("--reads 450k --level 1 --reference ref.fa -o in.bam")
    job = "filter --device cpu -@ 63 --memory 128M --mark-duplicates --sort coordinate --qc qc"
    peak = bamsift.peak_megabytes(job, "-u -o /dev/null in.bam")
    assert read_summary(tmp_path / "qc.summary.tsv")["reads"] == "450000"
    assert peak < 128 * 1.1


def test_no_records(bamsift, tmp_path):
    Bam(CONTIGS, []).write(tmp_path / "in.bam")
    for options in ORDERS:
        assert read_bam(bamsift("sort in.bam", options).stdout).records == []


def test_the_temporary_file_has_no_name(bamsift, tied, little_memory, tmp_path):
    folder = tmp_path / "scratch"
    folder.mkdir()
    command = bamsift.command("sort -o /dev/null -T scratch/prefix", little_memory)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, cwd=tmp_path, env=bamsift.variables(BAMSIFT_DEVICE="cpu")
    ) as process:
        # The input never ends, so the process waits with its runs spilt.
        process.stdin.write(Bam(CONTIGS, tied[0] * 3).encode())
        process.stdin.flush()
        deadline = time.monotonic() + 30
        while not any(
            str(link.resolve()).startswith(str(folder))
            for link in Path(f"/proc/{process.pid}/fd").iterdir()
        ):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    assert list(folder.iterdir()) == []


def test_a_missing_temporary_folder_is_named(bamsift, tied, little_memory):
    message = bamsift.fails("sort -o out.bam -T nowhere/prefix", little_memory, tied[1])
    assert "nowhere: No such file" in message


def test_write_index_is_for_coordinate_order(bamsift, tied, tmp_path):
    assert "ignoring" in bamsift("sort -n --write-index -o out.bam", tied[1]).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["out.bam"]
    assert "coordinate" in bamsift.fails(
        "filter --sort name --write-index -o x.bam", tied[1], status=2
    )


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ("-M", "minimiser"),
        ("--template-coordinate", "not supported"),
        ("-m 768", "suffix"),
        ("-t NMX", "two characters"),
        ("--temp-dir nowhere", "No such file"),
    ],
)
def test_wrong_usage(bamsift, tied, options, hint):
    assert hint in bamsift.fails("sort -o out.bam", options, tied[1], status=2)
