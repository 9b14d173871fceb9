"""`make install` and `make dist`. The Debian package is built and run by .ci/package."""

import re
import tarfile
from pathlib import Path

import pytest

from helpers import Program, read_bam

TOP = Path(__file__).parent.parent


@pytest.fixture
def make(pytestconfig, tool):
    build = pytestconfig.getoption("build").resolve()
    if not (build / "Makefile").exists():
        pytest.skip("the programs are not in a build tree")
    return lambda *arguments: tool("make")("--silent -C", build, *arguments)


def test_an_installation_runs_after_being_moved(make, bamsift, sample, tmp_path):
    make("install", f"prefix={tmp_path}/first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    installed = Program(prefix / "bin" / "bamsift", tmp_path, bamsift.environment)
    assert installed.text("version") == bamsift.text("version")
    assert "cannot load" not in installed.text("version")
    installed(
        "filter -q 20 --rescore --sort coordinate --qc qc -o out.bam -T", sample.fasta, sample.path
    )
    kept = read_bam((tmp_path / "out.bam").read_bytes()).records
    assert len(kept) == sum(record.mapq >= 20 for record in sample.records)
    assert (tmp_path / "qc.html").exists()
    assert {page.name for page in prefix.glob("share/man/man1/*")} == {
        page.name for page in TOP.glob("man/*.1")
    }
    assert (prefix / "share/bash-completion/completions/bamsift").exists()
    assert (prefix / "share/doc/bamsift/workflows/multiqc_config.yaml").exists()
    make("uninstall", f"prefix={prefix}")
    assert not [path for path in prefix.rglob("*") if path.is_file()]


def test_the_tarball_holds_every_file(make, pytestconfig, bamsift, tool):
    if not (TOP / ".git").exists():
        pytest.skip("this is not a git checkout")
    make("dist")
    version = bamsift.lines("version")[0].split()[-1]
    with tarfile.open(pytestconfig.getoption("build") / f"bamsift-{version}.tar.gz") as tarball:
        packed = {name.partition("/")[2] for name in tarball.getnames()}
    tracked = tool("git").lines("-C", TOP, "ls-files")
    assert {name for name in tracked if not name.startswith(".")} - packed == set()


def test_the_packages_keep_up_with_the_build(bamsift):
    recipe = (TOP / "packaging/conda/meta.yaml").read_text()
    assert f"version: {bamsift.lines('version')[0].split()[-1]}\n" in recipe
    needed = re.search(r"build_packages=\((.*?)\)", (TOP / "bootstrap").read_text(), re.S)[1]
    control = (TOP / "packaging/debian/control").read_text()
    assert set(re.findall(r"\S+-dev", control)) == set(re.findall(r"\S+-dev", needed)) - {
        "libc6-dev"
    }
