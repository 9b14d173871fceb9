"""What a person at a terminal gets: suggestions, completion, progress and the version."""

import fcntl
import os
import pty
import re
import select
import subprocess
import termios
import time
from pathlib import Path

import pytest

COMPLETION = Path(__file__).parent.parent / "packaging" / "completions" / "bamsift"


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ("fitler", "did you mean filter?"),
        ("filter --refrence=ref.fa", "--refrence; did you mean --reference?"),
        ("filter --Max_Edits 3", "did you mean --max-edits?"),
        ("qc --thraeds 2", "did you mean --threads?"),
        ("qc --rescore", "unknown option --rescore"),
        ("filter --" + "x" * 200, "xxx"),
        ("filter --min-ali 3", "--min-aligned-length, --min-aligned-fraction"),
    ],
)
def test_a_mistyped_word_gets_the_nearest_name(bamsift, arguments, ending):
    assert bamsift.fails(arguments, status=2).partition(" (see")[0].endswith(ending)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("fl", ["flagstat"]),
        ("filter --min-i", ["--min-insert", "--min-identity"]),
        ("filter --min-gap", ["--min-gap-compressed-identity"]),
        ("qc --min-i", []),
        ("qc --device ", ["auto", "cpu", "gpu"]),
        ("filter --sort n", ["name", "name-ascii"]),
        ("filter --orientation f", ["fr", "ff"]),
        ("filter -O c", ["cram"]),
        ("filter -o ", []),
        ("frobnicate --", []),
    ],
)
def test_bash_completes_from_the_option_tables(tool, line, expected):
    script = f"""source '{COMPLETION}'
        COMP_WORDS=(bamsift {" ".join(f"'{word}'" for word in line.split(" "))})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _bamsift bamsift "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    assert tool("bash").text(stdin=script.encode()).split() == expected


def test_version_has_samtools_form_and_then_the_devices(bamsift, samtools, device):
    text = bamsift.text("version")
    theirs = samtools("version").stdout.decode(errors="replace").splitlines()
    assert text.splitlines()[1] == theirs[1]
    assert re.search(r"^Features:\n +CUDA: +(yes|no)", text, re.M)
    assert re.search(r"^Devices:\n +cpu: +\d+ threads.*\n +gpu:", text, re.M)
    assert device == "cpu" or re.search(r"gpu:0 +\S.*, \d+ GiB, sm_\d+", text)


def run_slowly(bamsift, arguments, terminal):
    """Standard error during a run whose output is held up for most of a second, and after it."""
    os.mkfifo(bamsift.folder / "slow.bam")
    ours, theirs = pty.openpty() if terminal else os.pipe()
    process = subprocess.Popen(
        bamsift.command(arguments, "-u -@0 --batch-size 64K -o slow.bam"),
        cwd=bamsift.folder,
        env=bamsift.variables(TERM="xterm"),
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: terminal and fcntl.ioctl(2, termios.TIOCSCTTY, 0),  # noqa: PLW1509
    )
    with open(bamsift.folder / "slow.bam", "rb") as output:
        output.read(200_000)
        time.sleep(0.6)
        output.read(1_000_000)
        time.sleep(0.2)  # an earlier phase may have left its own line to be read
        early = os.read(ours, 4096) if select.select([ours], [], [], 0)[0] else b""
        output.read()
    assert process.wait() == 0
    os.write(theirs, b"$")
    text = b""
    while not text.endswith(b"$"):
        text += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return early.decode(), text[:-1].decode()


@pytest.fixture
def reads(built):
    built("bamsift-simulate")("--reads 20k --level 1 --reference ref.fa -o in.bam")


@pytest.mark.usefixtures("reads")
@pytest.mark.parametrize(
    ("name", "options", "phase"),
    [
        ("in.bam", "", "reading"),
        ("in.bam", "--sort name", "writing"),
        ("in.sam", "", "reading"),
        ("in.fq.gz", "", "reading"),
    ],
)
def test_a_terminal_shows_progress_and_then_erases_it(bamsift, name, options, phase):
    if name != "in.bam":
        bamsift("filter in.bam -o", name)
    early, late = run_slowly(bamsift, f"filter {name} {options}", terminal=True)
    shares = re.findall(rf"\r{phase}: [\d.]+ M records, \S+ M/s, (\d+)%, \d+:\d\d left", early)
    assert 0 < int(shares[0]) < 100
    assert re.search(r"\r\033\[Kbamsift filter: read \d+ records[^\r]*\r\n$", late)


@pytest.mark.usefixtures("reads")
@pytest.mark.parametrize(("arguments", "terminal"), [("view", False), ("filter --quiet", True)])
def test_no_progress_in_a_log_or_when_quiet(bamsift, arguments, terminal):
    assert run_slowly(bamsift, f"{arguments} in.bam", terminal) == ("", "")
