"""Writes the FASTQ that does not come from a BAM file, and ordinary gzip."""

import os
import random
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from digests import PIECE_SIZE, join_crcs
from processes import available_cpus
from settings import READ_LENGTH

GZIP_HEADER = bytes([31, 139, 8, 0, 0, 0, 0, 0, 0, 255])
SCREEN_BASES = 5_000_000
DISTINCT_READS = 50_000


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


def write_gzip(path: Path, plain: Path) -> None:
    """One ordinary gzip stream, made on all cores as pigz does."""
    size, crc = plain.stat().st_size, 0
    with plain.open("rb") as text, path.open("wb") as file:

        def compress(start: int) -> tuple[bytes, int, int]:
            piece = os.pread(text.fileno(), PIECE_SIZE, start)
            encoder = zlib.compressobj(4, wbits=-15)
            ending = zlib.Z_SYNC_FLUSH if start + PIECE_SIZE < size else zlib.Z_FINISH
            return encoder.compress(piece) + encoder.flush(ending), zlib.crc32(piece), len(piece)

        file.write(GZIP_HEADER)
        with ThreadPoolExecutor(available_cpus()) as pool:
            for deflated, piece_crc, length in pool.map(compress, range(0, size, PIECE_SIZE)):
                file.write(deflated)
                crc = join_crcs(crc, piece_crc, length)
        file.write(struct.pack("<II", crc, size % 2**32))
