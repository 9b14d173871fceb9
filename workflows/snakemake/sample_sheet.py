"""The sample sheet: a table with the columns sample, alignments and, if wanted, shards."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"


@dataclass
class Sample:
    alignments: str
    shards: int


def parse_row(row: dict[str, str], earlier: dict[str, Sample]) -> tuple[str, Sample]:
    name, alignments = row.get("sample", ""), row.get("alignments", "")
    shards = row.get("shards") or "1"
    # MultiQC cuts many endings that begin with a dot, and would then take two samples for one.
    if not re.fullmatch(NAME, name):
        raise ValueError(f"a sample's name takes letters, digits, _ and -, unlike {name!r}")
    if name in earlier:
        raise ValueError(f"sample {name} is listed twice")
    if not alignments:
        raise ValueError(f"sample {name} has no alignments")
    if not re.fullmatch(r"0*[1-9][0-9]*", shards):
        raise ValueError(f"shards must be a whole number from 1, not {shards!r}")
    return name, Sample(alignments, int(shards))


def read_samples(path: str) -> dict[str, Sample]:
    """Tabs, commas or semicolons divide the columns. Lines above the header are skipped."""
    lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    for start, line in enumerate(lines):
        delimiter = max("\t,;", key=line.count)
        rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        header = [cell.strip().lower() for cell in next(rows)]
        if {"sample", "alignments"} <= set(header):
            break
    else:
        raise ValueError(f"{path}: no line names the columns sample and alignments")
    samples: dict[str, Sample] = {}
    for row in rows:
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells[0].startswith("#"):
            continue
        try:
            name, sample = parse_row(dict(zip(header, cells, strict=False)), samples)
        except ValueError as error:
            raise ValueError(f"{path}: line {start + rows.line_num}: {error}") from None
        samples[name] = sample
    if not samples:
        raise ValueError(f"{path} lists no samples")
    return samples
