"""Reduces an output to a number that is equal for all programs that gave the same answer.

A check is named KIND:FILE, where KIND is a key of DIGESTS.
"""

import ctypes
import gzip
import json
import os
import re
import subprocess
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from processes import RunError, available_cpus

BGZF_EOF_SIZE = 28
PIECE_SIZE = 4 << 20

# Python's zlib module leaves this function out.
join_crcs = ctypes.CDLL("libz.so.1").crc32_combine
join_crcs.argtypes = ctypes.c_ulong, ctypes.c_ulong, ctypes.c_long
join_crcs.restype = ctypes.c_ulong


def samtools(command: str, *arguments: str | Path) -> bytes:
    return subprocess.check_output(["samtools", command, f"-@{available_cpus()}", *arguments])


def footers(path: Path) -> Iterator[tuple[int, int]]:
    """The CRC and inflated size that each BGZF block states."""
    with path.open("rb", buffering=0) as file:
        offset = size = 0
        size_field = os.pread(file.fileno(), 2, 16)
        while size_field:
            size = int.from_bytes(size_field, "little") + 1
            offset += size
            seam = os.pread(file.fileno(), 8 + 18, offset - 8)
            yield int.from_bytes(seam[:4], "little"), int.from_bytes(seam[4:8], "little")
            size_field = seam[8 + 16 :]
    if size != BGZF_EOF_SIZE:
        raise ValueError("no EOF block")


def join_footers(path: Path) -> tuple[int, int]:
    """The CRC and size of the whole inflated file, wherever its blocks are cut."""
    crc = total = 0
    for block_crc, size in footers(path):
        crc = join_crcs(crc, block_crc, size)
        total += size
    return crc, total


def read_header(path: Path) -> bytes:
    with gzip.open(path) as bam:

        def read_count() -> int:
            return int.from_bytes(bam.read(4), "little")

        if bam.read(4) != b"BAM\1":
            raise ValueError("not BAM")
        bam.read(read_count())
        for _ in range(read_count()):
            bam.read(read_count() + 4)
        size = bam.tell()
        bam.seek(0)
        return bam.read(size)


def digest_records(path: Path) -> int:
    header = read_header(path)
    crc, size = join_footers(path)
    # A CRC is linear, so joining the header's once more takes it out.
    return int(join_crcs(zlib.crc32(header), crc, size - len(header)))


def digest_bam(path: Path) -> int:
    """The records, and the header without its @PG lines."""
    header = re.sub(rb"(?m)^@PG\t.*\n", b"", read_header(path)[8:])
    return zlib.crc32(header, digest_records(path))


def digest_cram(path: Path) -> int:
    decoded = path.with_suffix(".decoded.bam")
    samtools("view", "-u", "-o", decoded, path)
    return digest_records(decoded)


def digest_text(path: Path) -> int:
    with path.open("rb") as file, ThreadPoolExecutor(available_cpus()) as pool:

        def digest_piece(start: int) -> int:
            return zlib.crc32(os.pread(file.fileno(), PIECE_SIZE, start))

        return hash(tuple(pool.map(digest_piece, range(0, path.stat().st_size, PIECE_SIZE))))


def digest_stats(path: Path) -> int:
    """What both programs define alike: not the comments, COV or GCD.

    For long reads that is the summary alone: `qc` shortens the tables with a row for each cycle.
    """
    crc, skipped = 0, re.compile(rb"#|GCD\t|COV\t")
    with path.open("rb") as lines:
        for line in lines:
            if re.match(rb"SN\tmaximum length:\t\d{4}", line):
                skipped = re.compile(rb"(?!SN\t)")
            if not skipped.match(line):
                crc = zlib.crc32(line.split(b"\t#")[0].rstrip(b"\n") + b"\n", crc)
    return crc


def digest_flagstat(path: Path) -> int:
    """The counts that sambamba prints too."""
    lines = [line for line in path.read_text().splitlines() if "primary" not in line]
    return hash(tuple(int(line.split()[0]) for line in lines))


def digest_counts(path: Path) -> int:
    """Reads and bases, from bamsift's summary, seqkit's table or fastp's JSON."""
    text = path.read_text()
    rows = [line.split("\t") for line in text.splitlines()]
    if text.startswith("{"):
        totals = json.loads(text)["summary"]["before_filtering"]
        counts = totals["total_reads"], totals["total_bases"]
    elif text.startswith("file"):
        counts = rows[1][3], rows[1][4]
    else:
        metrics = {row[0]: row[1] for row in rows}
        counts = metrics["reads"], metrics["bases"]
    return hash(tuple(map(int, counts)))


def digest_depths(path: Path) -> int:
    """Each region's mean, from bamsift's table or from mosdepth's of the same prefix."""
    if path.exists():
        means = [line.split(b"\t")[4] for line in path.read_bytes().splitlines()[1:]]
    else:
        regions = path.with_name(path.name.replace("depth.tsv", "regions.bed.gz"))
        means = [
            line.split(b"\t")[3] for line in gzip.decompress(regions.read_bytes()).splitlines()
        ]
    return zlib.crc32(b" ".join(means))


def digest_number(path: Path) -> int:
    """A count, alone on its line or as RabbitBAM or SneakySnake words it."""
    if found := re.search(r"(?m)(?:^(?=\d+$)|Bam number is |Accepted: )(\d+)", path.read_text()):
        return int(found[1])
    raise ValueError("no count")


def digest_scores(path: Path) -> int:
    """The sum of align's scores, or the sum that bamsift-peers prints."""
    script = 'NR == 1 && NF == 1 { sum = $1 } NR > 1 { sum += $2 } END { printf "%.0f", sum }'
    return int(subprocess.check_output(["awk", script, path]))


DIGESTS: dict[str, Callable[[Path], int]] = {
    "bam": digest_bam,
    "records": digest_records,
    # For programs that break ties in another way.
    "record-bytes": lambda path: join_footers(path)[1] - len(read_header(path)),
    "flags": lambda path: zlib.crc32(samtools("flagstat", path)),
    "duplicates": lambda path: int(samtools("view", "-c", "-f0x400", "-F0x904", path)),
    "cram": digest_cram,
    "bgzf": lambda path: join_footers(path)[0],
    "text": digest_text,
    "stats": digest_stats,
    "flagstat": digest_flagstat,
    "counts": digest_counts,
    "depths": digest_depths,
    "number": digest_number,
    "scores": digest_scores,
}


def digest(check: str, folder: Path, inflate: bool) -> int:
    """Some kinds trust the CRCs that blocks state. `inflate` has htslib hold the blocks to them."""
    kind, name = check.split(":")
    try:
        if inflate and kind == "bam":
            samtools("view", "-c", folder / name)
        if inflate and kind == "bgzf":
            subprocess.run(["bgzip", "-t", f"-@{available_cpus()}", folder / name], check=True)
        return DIGESTS[kind](folder / name)
    except (OSError, EOFError, LookupError, ValueError, subprocess.CalledProcessError) as error:
        raise RunError(f"cannot read {name}: {error}") from error
