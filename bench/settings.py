"""The conditions under which a job runs, and the axes along which they vary."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

READ_LENGTH = 150


@dataclass(frozen=True)
class Kind:
    """A kind of reads: the simulator's arguments, or a real file and perhaps its reference."""

    name: str
    simulated: str = ""
    mean_length: int = READ_LENGTH
    real: Path | None = None
    reference: Path | None = None
    aligned: bool = True

    def is_long(self) -> bool:
        return self.mean_length >= 1000

    def has_reference(self) -> bool:
        return self.aligned and (self.reference is not None or self.real is None)


KINDS = [
    Kind("binned", "--profile binned"),
    Kind("full", "--profile full"),
    Kind("nanopore", "--profile long", 10_000),
    Kind("hifi", "--profile hifi", 15_000),
    Kind("rna", "--profile rna"),
    Kind("unaligned", "--profile unaligned", aligned=False),
    Kind("spanning", "--profile binned --span-blocks"),
]


@dataclass(frozen=True)
class Setting:
    name: str
    # Reads of another length are as many as have the same number of bases.
    reads: int
    threads: int
    seed: int
    kind: Kind = KINDS[0]
    format: str = "bam"
    source: str = "file"


def format_count(count: int) -> str:
    for unit, scale in (("M", 10**6), ("k", 10**3)):
        if count % scale == 0:
            return f"{count // scale}{unit}"
    return str(count)


def vary(
    base: Setting, real: list[Kind], sizes: list[int], thread_counts: list[int]
) -> Iterator[Setting]:
    """The base, then the settings that differ from it in one thing."""
    yield base
    for name in ("sam", "cram"):
        yield replace(base, name=f"format={name}", format=name)
    for name in ("pipe", "cold"):
        yield replace(base, name=f"source={name}", source=name)
    for kind in KINDS[1:] + real:
        yield replace(base, name=f"reads={kind.name}", kind=kind)
    for size in sizes:
        yield replace(base, name=f"size={format_count(size)}", reads=size)
    for threads in thread_counts:
        if threads != base.threads:
            yield replace(base, name=f"threads={threads}", threads=threads)
