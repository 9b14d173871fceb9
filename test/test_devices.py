"""The choice of device, and results that depend on neither device, threads nor batches."""

import contextlib
import ctypes
import gzip

import pytest

from helpers import Bam, read_bam

EVERY_STAGE = (
    "filter -q 20 -F 0x904 --max-edits 10% --min-identity 0.85 --tag-errors --rescore --no-PG "
    "--per-read reads.tsv --qc qc -o out.bam --reference"
)
SORTING = "--sort coordinate --write-index"
STAGES = ("error counting", "snake filter", "rescoring", "statistics", "sort", "inflate", "deflate")


def take_outputs(folder):
    """Returns the files' contents by name, and removes them."""
    paths = [*folder.glob("out.*"), *folder.glob("qc.*"), folder / "reads.tsv"]
    outputs = {path.name: path.read_bytes() for path in paths}
    for path in paths:
        path.unlink()
    return outputs


def without_compression(outputs):
    """Compressed bytes, and so the index, may differ between devices."""
    plain = {name: data for name, data in outputs.items() if name != "out.bam.csi"}
    return {**plain, "out.bam": gzip.decompress(outputs["out.bam"])}


@pytest.mark.parametrize("sorting", ["", SORTING])
def test_threads_and_batches_change_nothing(bamsift, sample, tmp_path, sorting):
    def run(options):
        bamsift(EVERY_STAGE, sample.fasta, sorting, options, sample.path)
        return take_outputs(tmp_path)

    wanted = without_compression(run("--device cpu -@ 0"))
    for batches in ("--batch-size 1", "--batch-size 200K"):
        alone, together = run(f"{batches} -@ 0"), run(f"{batches} -@ 7")
        assert alone == together
        assert without_compression(alone) == wanted


@pytest.mark.parametrize(("profile", "reads"), [("binned", "40k"), ("long", "100")])
def test_the_main_command_on_simulated_reads(built, bamsift, device, tmp_path, profile, reads):
    simulate = built("bamsift-simulate")
    simulate("--level 1 --reference ref.fa -o in.bam --profile", profile, "--reads", reads)
    bamsift(EVERY_STAGE, "ref.fa in.bam -u --device cpu -@ 0 --batch-size 64M", SORTING)
    wanted = without_compression(take_outputs(tmp_path))
    lines = bamsift(EVERY_STAGE, "ref.fa in.bam --level 1 --verbose", SORTING).stderr.splitlines()
    assert without_compression(take_outputs(tmp_path)) == wanted
    assert f"ran on {device.upper()}" in lines[0]
    for stage in STAGES:
        assert any(" ".join(line.split()).startswith(f"{stage} {device.upper()}") for line in lines)
    rows = [row.split("\t") for row in wanted["reads.tsv"].decode().splitlines()]
    score, verdict = rows[0].index("score"), rows[0].index("verdict")
    kept = [row for row in rows if row[verdict] == "kept"]
    assert len(rows) / 2 < len(kept) < len(rows) - 1
    assert all(int(row[score]) > 0 for row in kept)


def test_a_small_file_never_loads_the_cuda_module(bamsift, sample, tmp_path):
    if "this build has no CUDA" in bamsift.text("version"):
        pytest.skip("this build has no CUDA module")
    path = Bam(sample.bam.contigs, sample.records[:1000]).write(tmp_path / "small.bam")

    def loads_module(*arguments, **options):
        # The dynamic loader lists every file that it is asked for.
        result = bamsift(EVERY_STAGE, sample.fasta, *arguments, LD_DEBUG="files", **options)
        return "bamsift-cuda.so" in result.stderr

    assert not loads_module("--device auto -@ 0", path)
    assert not loads_module("--device auto -@ 0", stdin=path.read_bytes())
    assert read_bam(tmp_path / "out.bam").records
    assert loads_module("--device gpu", path, status=None)


def test_asking_for_a_gpu_that_is_not_there_is_an_error(bamsift, sample):
    assert "no usable GPU" in bamsift.fails("filter --device gpu:999 -o out.bam", sample.path)
    assert "no usable GPU" in bamsift.fails("flagstat", sample.path, BAMSIFT_DEVICE="gpu:999")


def test_a_missing_driver_is_named(bamsift, sample):
    if "CUDA:           no" in bamsift.text("version"):
        pytest.skip("this build has no CUDA")
    with contextlib.suppress(OSError):
        ctypes.CDLL("libcuda.so.1")
        pytest.skip("this machine has a driver")
    assert "no NVIDIA driver" in bamsift.fails("flagstat --device gpu", sample.path)
    assert "no NVIDIA driver" in bamsift.text("version")
