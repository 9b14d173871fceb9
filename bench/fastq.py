"""The FASTQ that bench/run's jobs read, and digests of what they write."""

import gzip
import json
import random
import subprocess
import zlib
from pathlib import Path

FIELDS = ("fastq", "bgzf", "gzip", "screen", "screened")
SCREEN_BASES = 5_000_000
READ_LENGTH = 150
DISTINCT_READS = 100_000


def screen_bases() -> str:
    return "".join(random.Random(1).choices("ACGT", k=SCREEN_BASES))


def write_screen(path: Path) -> None:
    bases, step = screen_bases(), SCREEN_BASES // 5
    path.write_text("".join(f">s{i}\n{bases[i * step : (i + 1) * step]}\n" for i in range(5)))


def write_screened(path: Path, count: int) -> None:
    """Half are from the screen, on either strand, with 0 to 8 edits. They repeat in a cycle."""
    rng, bases, records = random.Random(2), screen_bases(), []
    for i in range(min(count, DISTINCT_READS)):
        start = rng.randrange(SCREEN_BASES - 2 * READ_LENGTH)
        letters = list(bases[start : start + READ_LENGTH + 8])
        for _ in range(rng.randint(0, 8)):
            at, other = rng.randrange(READ_LENGTH - 8), rng.choice("ACGT")
            changed = "CGTA"["ACGT".index(letters[at])]
            letters[at : at + 1] = rng.choice(("", other + letters[at], changed, changed))
        read = "".join(letters[:READ_LENGTH])
        # Reversed but not complemented, or the other way round, it is from nowhere.
        read = read[:: rng.choice((1, -1))]
        read = read.translate(str.maketrans("ACGT", rng.choice(("ACGT", "TGCA"))))
        records.append(f"@A00741:218:HW7K2DSX3:1:1101:{i}\n{read}\n+\n{'F' * READ_LENGTH}\n")
    cycle = "".join(records).encode()
    with path.open("wb") as file:
        for _ in range(count // len(records)):
            file.write(cycle)


def write_from_bam(field: str, path: Path, bam: Path, samtools: list[str]) -> None:
    """Mates are interleaved. `samtools` is the command as far as its files."""
    if field == "bgzf":
        subprocess.run([*samtools, "-N", "-c4", "-o", path, bam], check=True)
        return
    with path.open("wb") as file:
        if field == "fastq":
            subprocess.run([*samtools, bam], stdout=file, check=True)
            return
        with subprocess.Popen([*samtools, bam], stdout=subprocess.PIPE) as reads:
            subprocess.run(["gzip", "-4"], stdin=reads.stdout, stdout=file, check=True)
        if reads.returncode:
            raise subprocess.CalledProcessError(reads.returncode, reads.args)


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


def digest_gzip(path: Path) -> int:
    crc = 0
    with gzip.open(path) as file:
        while text := file.read(1 << 20):
            crc = zlib.crc32(text, crc)
    return crc
