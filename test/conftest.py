"""The suite's options, and fixtures for the programs and the common input."""

import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("helpers")

from helpers import Program, random_genome, random_records, write_sample  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--device", choices=("cpu", "gpu"), default="cpu", help="where bamsift runs")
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
def samtools(tmp_path):
    path = shutil.which("samtools")
    assert path, "the tests need samtools on the path"
    return Program(Path(path), tmp_path, {})


@pytest.fixture(scope="session")
def genome():
    return random_genome()


@pytest.fixture(scope="session")
def sample(genome, tmp_path_factory):
    """Shared by all tests, so none may change it."""
    return write_sample(tmp_path_factory.mktemp("sample"), genome, random_records(genome, 3000))
