"""The kernel harness, which holds each back end's kernels to their plain definitions."""

import pytest

KERNELS = (
    "inflate",
    "deflate",
    "split",
    "prefix_sum",
    "sort",
    "snake",
    "confirm_edits",
    "score",
    "trace",
    "sweep_matrices",
    "tally_slides",
)


def backend_options(device):
    return "--device gpu --no-cpu" if device == "gpu" else ""


@pytest.mark.parametrize("kernel", [*KERNELS, "mutant_blocks", "mutant_records"])
def test_kernel_equals_its_definition(built, device, kernel):
    result = built("bamsift-kernels")(backend_options(device), kernel, status=None)
    lines = result.stdout.decode().splitlines()
    assert result.returncode == 0, "\n".join([*lines, result.stderr])
    assert lines
    assert all(device.upper() in line and "passed" in line for line in lines)


def test_timing_covers_every_kernel(built, device, sample):
    harness = built("bamsift-kernels")
    lines = harness.lines(backend_options(device), "--time --quick --bam", sample.path)
    assert {line.split()[0] for line in lines if "/s" in line} - {"letters"} == set(KERNELS)


def test_bases_are_read_from_text_as_htslib_reads_them(built):
    assert "passed" in built("bamsift-kernels").text("letters")
