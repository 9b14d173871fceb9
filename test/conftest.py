"""The suite's options, and fixtures for the programs and the common input."""

import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("helpers")

from helpers import Program, random_genome, random_records, write_sample  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--device", choices=("cpu", "gpu"), default="cpu", help="where bamsift runs")
    parser.addoption(
        "--require-tools",
        action="store_true",
        help="fail, instead of skipping, a test that lacks Chromium, MultiQC or the like",
    )
    parser.addoption(
        "--effort",
        type=int,
        default=1,
        metavar="N",
        help="try N times as many injected faults and random plans [1]",
    )
    parser.addoption("--fuzz-seconds", type=int, help="fuzz each parser for this long, unseeded")
    parser.addoption(
        "--build",
        type=Path,
        default=Path(__file__).parent.parent / "build",
        metavar="DIR",
        help="the build tree, or a folder with the programs side by side [build]",
    )


@pytest.fixture(scope="session")
def device(pytestconfig):
    return pytestconfig.getoption("device")


@pytest.fixture(scope="session")
def effort(pytestconfig):
    return pytestconfig.getoption("effort")


@pytest.fixture
def batch(request, device):
    """The option for batches of the size that a test is indirectly parametrized with.

    The host cuts the batches, and a shared or sanitized GPU would take minutes over thousands of
    tiny ones, so its are larger.
    """
    size = request.param
    return f"--batch-size {max(size, 20_000) if device == 'gpu' else size}"


@pytest.fixture
def built(pytestconfig, device, tmp_path):
    """Finds one of the project's programs, to be run in the test's own folder."""
    build = pytestconfig.getoption("build").resolve()

    def find(name):
        for path in (build / name, build / "bench" / name):
            if path.is_file():
                return Program(path, tmp_path, {"BAMSIFT_DEVICE": device})
        pytest.fail(
            f"{name} is not in {build}: run `make check`, or pass --build=DIR", pytrace=False
        )

    return find


@pytest.fixture
def bamsift(built):
    return built("bamsift")


@pytest.fixture
def sanitized(bamsift):
    """Whether bamsift was built with a sanitizer that takes over its memory."""
    program = bamsift.path.read_bytes()
    return b"__asan_init" in program or b"__tsan_init" in program


@pytest.fixture
def samtools(tmp_path):
    path = shutil.which("samtools")
    assert path, "the tests need samtools on the path"
    return Program(Path(path), tmp_path, {})


@pytest.fixture
def tool(pytestconfig, device, tmp_path):
    """Finds another project's program. It runs with bamsift and the build's venv on its path."""
    build = pytestconfig.getoption("build").resolve()
    folders = f"{build}:{build}/bench:{build}/venv/bin:{os.environ['PATH']}"

    def find(name):
        path = shutil.which(name, path=folders)
        if not path:
            stop = pytest.fail if pytestconfig.getoption("require_tools") else pytest.skip
            stop(f"{name} is not installed")
        return Program(Path(path), tmp_path, {"PATH": folders, "BAMSIFT_DEVICE": device})

    return find


@pytest.fixture(scope="session")
def genome():
    return random_genome()


@pytest.fixture(scope="session")
def sample(genome, tmp_path_factory):
    """Shared by all tests, so none may change it."""
    return write_sample(tmp_path_factory.mktemp("sample"), genome, random_records(genome, 3000))
