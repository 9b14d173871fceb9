"""Measures a cell: one job in one setting, on each device and with each peer."""

import os
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from shlex import quote

import sequences
from digests import digest
from inputs import FILES, Inputs
from jobs import Job, Peer
from processes import RunError, Usage, run
from settings import Setting

# The fields that hold a job's reads, of which the first in a command is the one that is piped.
STREAMS = re.compile(r"\{(?:sorted|unsorted|fastq|bgzf|gzip)\}")


@dataclass(frozen=True)
class Method:
    """How every cell is measured."""

    inputs: Inputs
    outputs: Path
    devices: list[str]
    peers: re.Pattern[str]
    repeat: int
    peer_repeat: int
    peer_reads: int | None
    check: str
    sort_megabytes: int
    timeout: float | None


@dataclass(frozen=True)
class Result:
    usage: Usage
    output_bytes: int
    digests: dict[str, int]
    # Whether the times were scaled up from fewer reads.
    scaled: bool = False


@dataclass
class Cell:
    job: Job
    setting: Setting
    # None stands for a failure.
    devices: dict[str, Result | None] = field(default_factory=dict)
    peers: dict[Peer, Result | None] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    compared: bool = False
    disagreements: list[str] = field(default_factory=list)

    def compare(self, own: Result | None, other: Result | None, name: str) -> None:
        if own and other:
            for check in own.digests.keys() & other.digests.keys():
                self.compared = True
                if own.digests[check] != other.digests[check]:
                    self.disagreements.append(f"{name} {check}")


def numbers_for(setting: Setting, method: Method) -> dict[str, int]:
    return {
        "threads": setting.threads,
        "extra": setting.threads if setting.threads > 1 else 0,  # for -@
        "errors": setting.kind.mean_length // 15 if setting.kind.is_long() else 5,
        "cap": method.sort_megabytes,
        "cap_per_thread": method.sort_megabytes // setting.threads,
        "pairs": sequences.count_items("candidates", setting.reads),
    }


def applies(job: Job, setting: Setting) -> bool:
    """Whether the job can run in the setting, and the setting changes anything for it."""
    fields = set(re.findall(r"\{(\w+)\}", job.command))
    alignments = fields & {"sorted", "unsorted", "indexed"}
    needs_reference = fields & {"reference", "cram", "targets"}
    return not (
        (setting.format != "bam" and (not alignments or job.name == "index"))
        or (setting.format == "sam" and "indexed" in fields)
        or (setting.source == "pipe" and not STREAMS.search(job.command))
        or (setting.kind.is_long() and "--output2" in job.command)
        or (needs_reference and not setting.kind.has_reference())
        or (not setting.kind.aligned and ("indexed" in fields or job.name in ("coverage", "index")))
    )


def suits(peer: Peer, setting: Setting) -> bool:
    return not (
        (peer.only_bam and setting.format != "bam")
        or (peer.only_files and setting.source == "pipe")
    )


def expand(template: str, setting: Setting, method: Method) -> tuple[str, list[Path]]:
    """The command, and the files that it reads."""
    if setting.source == "pipe" and (stream := STREAMS.search(template)):
        template = f"cat {stream[0]} | " + template.replace(stream[0], "/dev/stdin")
    files = {name: method.inputs.find(name, setting) for name in FILES if f"{{{name}}}" in template}
    quoted = {name: quote(str(path)) for name, path in files.items()}
    return template.format(**quoted, **numbers_for(setting, method)), list(files.values())


def measure(
    job: Job, setting: Setting, method: Method, template: str, checks: set[str], repeat: int
) -> Result | None:
    """Returns None, having said why, if the command fails."""
    with tempfile.TemporaryDirectory(dir=method.outputs) as name:
        folder, runs = Path(name), []
        try:
            command, files = expand(template, setting, method)
            for _ in range(job.median_of or repeat):
                for leftover in folder.iterdir():
                    leftover.unlink()
                for file in filter(Path.is_file, files):
                    (method.inputs.evict if setting.source == "cold" else method.inputs.warm)(file)
                runs.append(run(command, folder, setting.threads, method.timeout))
            size = sum(file.stat().st_size for file in folder.iterdir())
            inflate = method.check == "full" and template == job.command
            digests = {c: digest(c, folder, inflate) for c in checks if method.check != "none"}
        except (RunError, OSError) as error:
            print(f"{job.name}, {setting.name}: {error}", file=sys.stderr)
            return None
    choose: Callable[[Iterable[float]], float] = min
    if job.median_of:
        choose = statistics.median
    seconds = choose(usage.seconds for usage in runs)
    cpu_seconds = choose(usage.cpu_seconds for usage in runs)
    return Result(Usage(seconds, cpu_seconds, max(u.peak_bytes for u in runs)), size, digests)


def scale(result: Result, factor: float) -> Result:
    usage = result.usage
    usage = Usage(usage.seconds * factor, usage.cpu_seconds * factor, usage.peak_bytes)
    return Result(usage, int(result.output_bytes * factor), result.digests, scaled=True)


def measure_cell(job: Job, setting: Setting, method: Method) -> Cell:
    cell = Cell(job, setting)
    peers = [p for p in job.peers if method.peers.search(p.name) and suits(p, setting)]
    cell.missing = [p.name for p in peers if not shutil.which(p.command.split()[0])]
    checks = {
        peer: set(job.checks if peer.checks is None else peer.checks)
        for peer in peers
        if peer.name not in cell.missing
    }
    peer_checks = set().union(*checks.values())
    part = setting
    if job.sliceable and method.peer_reads and method.peer_reads < setting.reads:
        part = replace(setting, reads=method.peer_reads)

    own_checks = set(job.checks) if len(method.devices) > 1 else set()
    own_checks |= peer_checks if part is setting else set()
    for device in method.devices:
        os.environ["BAMSIFT_DEVICE"] = device
        cell.devices[device] = measure(job, setting, method, job.command, own_checks, method.repeat)
    own = cell.devices[method.devices[0]]
    for device in method.devices[1:]:
        cell.compare(own, cell.devices[device], device)

    if part is not setting and peer_checks and method.check != "none":
        os.environ["BAMSIFT_DEVICE"] = method.devices[0]
        if not (own := measure(job, part, method, job.command, peer_checks, 1)):
            cell.disagreements.append("failed on the peers' reads")
    for peer, its_checks in checks.items():
        result = measure(job, part, method, peer.command, its_checks, method.peer_repeat)
        cell.compare(own, result, peer.name)
        if result and part is not setting:
            result = scale(result, setting.reads / part.reads)
        cell.peers[peer] = result
    return cell
