"""A GPU that is absent, short of memory or failing, with the CPU standing in for it."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

WHOLE_JOB = (
    "filter --reference ref.fa --mark-duplicates -q 20 --max-edits 10% --pairs both --calmd "
    "--rescore --sort coordinate --write-index --windows 900 --no-PG --level 1 in.bam"
)


@pytest.fixture
def mock(built):
    return built("bamsift-mock-gpu")


@pytest.fixture
def simulate(built):
    return lambda reads: built("bamsift-simulate")(
        "--level 1 --reference ref.fa -o in.bam --reads", reads
    )


def take_outputs(folder, name):
    outputs = {path.name.removeprefix(name): path.read_bytes() for path in folder.glob(f"{name}.*")}
    for ending in outputs:
        (folder / f"{name}{ending}").unlink()
    return gzip.decompress(outputs[".bam"]), outputs[".json"], outputs[".depth.tsv"]


@pytest.fixture
def on_cpu(bamsift, tmp_path):
    def run():
        bamsift(WHOLE_JOB, "--device cpu -o cpu.bam --qc cpu")
        return take_outputs(tmp_path, "cpu")

    return run


def test_a_failure_at_any_moment_leaves_no_file(mock, simulate, on_cpu, tmp_path):
    simulate(1000)
    wanted, command = (
        on_cpu(),
        f"{WHOLE_JOB} --device gpu -@0 --batch-size 200K -o out.bam --qc out",
    )
    before, moment = set(tmp_path.iterdir()), 0
    while (result := mock(command, status=None, MOCK_GPU_FAIL_AT=str(moment))).returncode:
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), f"{moment} {result.stderr}"
        assert set(tmp_path.iterdir()) == before
        moment += 1 + moment // 25
    assert moment > 100
    assert take_outputs(tmp_path, "out") == wanted


def test_a_nearly_full_gpu_gives_the_same_records(mock, simulate, on_cpu, tmp_path):
    simulate("30k")
    mock(WHOLE_JOB, "--device gpu -o out.bam --qc out", MOCK_GPU_MEMORY=str(400 << 20))
    assert take_outputs(tmp_path, "out") == on_cpu()


def test_a_sort_spills_when_another_program_fills_the_gpu(mock, bamsift, simulate):
    simulate("300k")
    command, all_but_100_mb = "sort -u --no-PG --batch-size 256K in.bam", (8 << 30) - (100 << 20)
    found = mock(command, "--device gpu", MOCK_GPU_TAKEN=str(all_but_100_mb)).stdout
    assert found == bamsift(command, "--device cpu").stdout


def test_auto_goes_on_without_a_gpu_that_cannot_start(mock, simulate, on_cpu, tmp_path):
    if "CUDA:           no" in mock.text("version"):
        pytest.skip("without CUDA, auto never tries the GPU")
    simulate("100k")
    refusal = {"MOCK_GPU_REFUSAL": "the device is busy"}
    assert "busy" in mock.fails("flagstat --device gpu in.bam", **refusal)
    options = "--device auto --verbose -@0 --level 6 -o out.bam --qc out"
    assert "CPU" in (first := mock(WHOLE_JOB, options, **refusal).stderr.splitlines()[0])
    assert "busy" in first
    assert take_outputs(tmp_path, "out") == on_cpu()


def test_four_jobs_share_the_device_in_a_gigabyte_each(bamsift, simulate, on_cpu, tmp_path):
    def run(name):
        limit = "--gpu-memory 1G" if name in "ab" else ""
        bamsift(WHOLE_JOB, limit, f"-o {name}.bam --qc {name}")
        return take_outputs(tmp_path, name)

    simulate("20k")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, "abxy")) == [on_cpu()] * 4
