"""SAM is parsed and written exactly as htslib does it."""

import gzip
import random

import pytest

from helpers import Bam, Record, bgzf

HEADER = "@SQ\tSN:c\tLN:2147483647\n@SQ\tSN:=d\tLN:900\n"
LINE = ["r", "99", "c", "7", "60", "2S18M", "=", "9", "-30", "ACGT" * 5, "I" * 18 + "~!", "NM:i:1"]
NUMBERS = [
    sign + str(n + d)
    for n in (0, 9, 2**7, 2**8, 2**15, 2**16, 10**8, 10**9)
    for d in (0, 1)
    for sign in ("", "-")
]
# For each field, other values that htslib accepts.
VALUES = [
    ["*", "a b", "n" * 254, "é"],
    ["0", "4", "010", "0x53", "65535"],
    ["*", "=d", "unknown"],
    ["0", "1", "+5", "007", "2147483000"],
    ["0", "255", "+1"],
    ["*", "20=", "1H0D19X1P1I", "10M268435455N10M"],
    ["*", "c", "=d", "unknown"],
    ["0", "2147483647"],
    [*NUMBERS, "+3", "-2147483648", "2147483647"],
    ["acgtnACGTRYKM=.Z0123", "ACGTACGTACGTACGTNCGT", "NCGTACGTACGTACGTACGT"],
    ["*", "*" * 20],
    [f"Xi:i:{n}" for n in [*NUMBERS, 2**32 - 1, -(2**31), "+7", "00000000000012"]]
    + ["XA:A:~", "XA:c:x", "XZ:Z:", "XZ:Z:a\x01 é", "XH:H:1A", "XI:I:5", "Xi:i:5x", "XZ:Z:z\t"]
    + [
        "Xf:f:-1.5e-7",
        "Xf:f:inf",
        "Xf:f:0x1p3",
        "Xd:d:0.1",
        "XB:B:f,0.1,2",
        "XB:B:C",
        "XB:B:c,-128,127",
    ]
    + [
        "XB:B:C,255,0",
        "XB:B:S,65535",
        "XB:B:s,-32768",
        "XB:B:I,4294967295",
        "XB:B:i,-2147483648",
        "XB:B:C,256",
    ],
]


def line_with(changes):
    return "\t".join(changes.get(i, field) for i, field in enumerate(LINE)) + "\n"


@pytest.mark.parametrize("source", ["in.sam", "-"])
def test_odd_lines_become_the_bytes_that_htslib_makes(bamsift, samtools, tmp_path, source):
    rng = random.Random(1)
    lines = [line_with({i: value}) for i, values in enumerate(VALUES) for value in values]
    lines += [
        line_with({i: rng.choice(VALUES[i]) for i in rng.sample(range(12), 3)}) for _ in range(2000)
    ]
    lines += [
        line_with({5: f"{n}M", 9: "".join(rng.choices("ACGT" * 9 + "N", k=n)), 10: "F" * n})
        for n in range(1, 70)
    ]
    text = (HEADER + "".join(lines)).encode()
    (tmp_path / "in.sam").write_bytes(text)
    wanted = samtools("view --no-PG -u in.sam").stdout
    got = bamsift("view --no-PG -u --batch-size 5K", source, stdin=text).stdout
    assert gzip.decompress(got) == gzip.decompress(wanted)
    assert bamsift("view", stdin=got).stdout == samtools("view", stdin=got).stdout


@pytest.mark.parametrize(
    "change",
    [
        {0: "n" * 255},
        *({5: cigar} for cigar in ("19M", "20Q", "M", "20")),
        {8: "x"},
        {9: "*"},
        *({10: qualities} for qualities in ("I" * 19, "I" * 21, "I" * 19 + " ")),
        *({11: tag} for tag in ("NM:i:", "NM:i:4294967296", "NM", "XH:H:1", "XB:B:x,1", "XQ:Q:1")),
    ],
)
def test_lines_that_htslib_refuses_are_refused(bamsift, samtools, tmp_path, change):
    (tmp_path / "in.sam").write_text(HEADER + line_with({}) * 300 + line_with(change))
    samtools("view in.sam", status=1)
    assert "in.sam: line 303: " in bamsift.fails("view -c --batch-size 1K in.sam")


@pytest.mark.parametrize("change", [{1: "65536"}, {1: "0x10000"}, {4: "256"}])
def test_numbers_past_their_field_are_refused(bamsift, samtools, tmp_path, change):
    """As by samtools 1.23.1. Version 1.16 writes the field's largest value."""
    (tmp_path / "in.sam").write_text(HEADER + line_with(change))
    assert "line 3: FLAG is at most" in bamsift.fails("view -c in.sam")
    (tmp_path / "in.sam.gz").write_bytes(bgzf((HEADER + line_with({})).encode()))
    samtools("index -c in.sam.gz")
    (tmp_path / "in.sam.gz").write_bytes(bgzf((HEADER + line_with(change)).encode()))
    (tmp_path / "in.sam.gz.csi").touch()
    assert "record 1: FLAG is at most" in bamsift.fails("view -c in.sam.gz c")


def test_numbers_of_every_size_are_written(bamsift, tmp_path):
    rng = random.Random(2)
    numbers = [rng.getrandbits(rng.randint(1, 32)) for _ in range(20000)] + list(range(10001))
    numbers += [10**power + step for power in range(10) for step in (-1, 0)]
    Bam({}, [Record("r", 4, tags={"XB": ("BI", numbers)})]).write(tmp_path / "in.bam")
    assert bamsift.text("view in.bam").split()[-1] == "XB:B:I," + ",".join(map(str, numbers))
