"""Prints cells as they are measured, and their ranking at the end."""

import resource
from typing import TextIO

from cells import Cell, Result
from settings import format_count

ROW = "{:<17} {:<16} {:>5} {:<5} {:>9} {:>8} {:>8} {:>8}  {}"
TSV_COLUMNS = (
    "job setting reads threads program"
    " seconds cpu_seconds peak_bytes output_bytes scaled ratio verdict"
)


def format_size(size: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:#.4g}".rstrip(".") + f" {unit}"
    return f"{size} B"


def format_time(result: Result) -> str:
    seconds = result.usage.seconds
    text = f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"
    return f"~{text}" if result.scaled else text


def format_peak(result: Result) -> str:
    # Linux starts a child's peak at its parent's, so a smaller one cannot be seen.
    floor = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    peak = result.usage.peak_bytes
    return f"{'<' if peak <= floor else ''}{peak / 1e6:.0f} MB"


def fastest_peer(cell: Cell) -> tuple[str, Result] | None:
    rivals = [(p.name, result) for p, result in cell.peers.items() if result and not p.yardstick]
    return min(rivals, key=lambda rival: rival[1].usage.seconds) if rivals else None


def ratio(cell: Cell, result: Result) -> float | None:
    fastest = fastest_peer(cell)
    return fastest[1].usage.seconds / result.usage.seconds if fastest else None


def verdict(cell: Cell) -> str:
    if not all(cell.devices.values()):
        return "FAILED"
    if cell.disagreements:
        return f"DIFFERS: {', '.join(sorted(cell.disagreements))}"
    return "agree" if cell.compared else "unchecked"


def costs(cell: Cell, device: str, result: Result, earlier: list[Cell]) -> list[str]:
    """The time as a multiple of each yardstick's, the baseline's and the better device's."""
    others = {peer.name: other for peer, other in cell.peers.items() if peer.yardstick}
    for other in earlier:
        if other.job.name == cell.job.baseline and other.setting == cell.setting:
            others[other.job.name] = other.devices[device]
    fixed = [other for name, other in cell.devices.items() if other and name != "auto"]
    if device == "auto" and len(fixed) > 1:
        others["the better device"] = min(fixed, key=lambda other: other.usage.seconds)
    seconds = result.usage.seconds
    return [f"{seconds / o.usage.seconds:.2f} times {name}" for name, o in others.items() if o]


def print_heading() -> None:
    names = "job", "setting", "reads", "on", "time", "ratio", "memory", "size", "peers and notes"
    print(ROW.format(*names), flush=True)


def print_cell(cell: Cell, earlier: list[Cell]) -> None:
    notes = [verdict(cell)]
    for peer, result in cell.peers.items():
        size = result and result.output_bytes > 1e6 and f" ({format_size(result.output_bytes)})"
        notes.append(f"{peer.name} {format_time(result) if result else 'FAILED'}{size or ''}")
    notes += [f"{name} missing" for name in cell.missing]
    for device, result in cell.devices.items():
        figures = ["-"] * 4
        if result:
            speed = f"{found:.2f}x" if (found := ratio(cell, result)) else "-"
            size = format_size(result.output_bytes)
            figures = [format_time(result), speed, format_peak(result), size]
            notes += costs(cell, device, result, earlier)
        names = cell.job.name, cell.setting.name, format_count(cell.setting.reads), device
        print(ROW.format(*names, *figures, "; ".join(notes)).rstrip(), flush=True)
        notes = []


def print_ranking(cells: list[Cell], most: int) -> None:
    rows = []
    for cell in cells:
        for device, result in cell.devices.items():
            if result and (fastest := fastest_peer(cell)):
                names = f"{cell.job.name:<17} {cell.setting.name:<16} {device:<5}"
                times = f"{format_time(result):>9}  {fastest[0]} {format_time(fastest[1])}"
                rows.append((ratio(cell, result), f"{names} {times}"))
    if rows[:most]:
        print("\nWorst first, against the fastest peer (~: scaled up from fewer reads)")
    for speed, row in sorted(rows)[:most]:
        print(f"{speed:7.2f}x  {row}")


def write_tsv_heading(tsv: TextIO) -> None:
    print(*TSV_COLUMNS.split(), sep="\t", file=tsv)


def write_tsv_rows(cell: Cell, tsv: TextIO) -> None:
    results = {f"bamsift:{device}": result for device, result in cell.devices.items()}
    results |= {peer.name: result for peer, result in cell.peers.items()}
    for program, result in results.items():
        figures: list[object] = ["NA"] * 6
        if result:
            usage, speed = result.usage, ratio(cell, result)
            figures = [f"{usage.seconds:.4f}", f"{usage.cpu_seconds:.4f}", usage.peak_bytes]
            figures += [result.output_bytes, int(result.scaled), f"{speed:.3f}" if speed else "NA"]
        names = cell.job.name, cell.setting.name, cell.setting.reads, cell.setting.threads, program
        print(*names, *figures, verdict(cell), sep="\t", file=tsv, flush=True)
