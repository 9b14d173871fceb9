"""The places that an output may go to, and those that it may not."""

import gzip
import os
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import Bam, write_sample
from helpers.paired import paired_bam

# {} is the output, and the second word is an input.
COMMANDS = [
    "view in.bam -o {}",
    "view in.bam -T ref.fa -O cram,version=3.0 -o {}",
    "view in.bam -O sam.gz -o {}",
    "view in.bam -q 9 -o /dev/null -U {}",
    "view in.bam -c -o /dev/null --save-counts {}",
    "view in.bam -b --write-index -o out.bam##idx##{}",
    "view in.bam -O sam.gz --write-index -o out.sam.gz##idx##{}",
    "sort in.bam -n -o {}",
    "index in.bam -o {}",
    "coverage in.bam -o {}",
    "filter in.bam -q 9 -o /dev/null --rejects {}",
    "filter in.bam -o /dev/null --per-read {}",
    "filter in.fq --interleaved -o /dev/null --output2 {}",
    "snake pairs -E 1 -o {}",
    "align pairs -o {}",
    "mutant problem -o {}",
]
WITH_HEADERS = ("view", "sort", "filter")


@pytest.fixture(autouse=True)
def _inputs(genome, tmp_path):
    genome = {name: bases[:4500] for name, bases in genome.items()}
    write_sample(tmp_path, genome, [])
    paired_bam(genome, 20).write(tmp_path / "in.bam")
    (tmp_path / "in.fq").write_text("@r\nAC\n+\nII\n" * 2)
    (tmp_path / "pairs").write_text("ACGT\tACGA\n")
    (tmp_path / "problem").write_text("1 1 1 1 ACDEF CD maximum\n")


def aimed(command, output):
    return command.format(output) + " --no-PG" * command.startswith(WITH_HEADERS)


def without_name(data):
    """CRAM begins with the name of its file."""
    return data[26:] if data.startswith(b"CRAM") else data


def in_shell(bamsift, line, **options):
    return subprocess.run(
        ["bash", "-c", f'"$0" {line}', bamsift.path],
        cwd=bamsift.folder,
        env=bamsift.variables(),
        stderr=subprocess.PIPE,
        text=True,
        check=False,
        **options,
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_pipes_devices_and_links(bamsift, tmp_path, command):
    # On threads, htslib chooses CRAM codecs by timing.
    command += " -@0" * ("cram" in command)
    bamsift(aimed(command, "plain"))
    wanted = without_name((tmp_path / "plain").read_bytes())
    assert wanted
    for name in ("-", "/dev/stdout"):
        assert without_name(bamsift(aimed(command, name)).stdout) == wanted

    os.mkfifo(tmp_path / "fifo")
    holder = os.open(tmp_path / "fifo", os.O_RDWR)
    with ThreadPoolExecutor() as pool, (tmp_path / "fifo").open("rb") as fifo:
        piped = pool.submit(fifo.read)
        status = bamsift(aimed(command, "fifo"), status=None).returncode
        os.close(holder)
        assert (status, without_name(piped.result())) == (0, wanted)

    (tmp_path / "link").symlink_to("target")
    for _ in ("dangling", "sound"):
        bamsift(aimed(command, "link"))
        assert (tmp_path / "link").is_symlink()
        assert without_name((tmp_path / "target").read_bytes()) == wanted
        (tmp_path / "target").write_text("older")


@pytest.mark.parametrize("command", COMMANDS)
def test_outputs_that_cannot_be_written(bamsift, tmp_path, command):
    # htslib leaks a file that it fails to close.
    bamsift.environment["LSAN_OPTIONS"] = "detect_leaks=0"
    (tmp_path / "folder").mkdir()
    (tmp_path / "alias").hardlink_to(tmp_path / command.split()[1])
    for name in ("out.bam", "out.sam.gz"):
        (tmp_path / name).write_text("older")
    assert "/dev/full: No space" in bamsift.fails(aimed(command, "/dev/full"))
    assert "folder: Is a directory" in bamsift.fails(aimed(command, "folder"))
    assert "also an input" in bamsift.fails(aimed(command, "alias"))

    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    unread, written = os.pipe()
    os.close(unread)
    assert in_shell(bamsift, aimed(command, "-"), stdout=written).returncode == -signal.SIGPIPE
    os.close(written)
    assert in_shell(bamsift, aimed(command, "-") + " >&-").returncode == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


@pytest.mark.parametrize(
    "line",
    [
        "filter -o in.bam < in.bam",
        "filter in.bam >> in.bam",
        "filter in.bam --tag-errors --reference ref.fa -O bam -o ref.fa",
        "filter in.bam --tag-errors --reference ref.fa -o out.bam --per-read ref.fa.fai",
        "view in.bam -N pairs -o pairs",
        "filter in.bam --screen ref.fa --max-edits 1 -O bam -o ref.fa",
        "filter in.fq pairs.fq -o a.fq --output2 pairs.fq",
    ],
)
def test_no_input_is_overwritten(bamsift, tmp_path, line):
    (tmp_path / "pairs.fq").write_bytes((tmp_path / "in.fq").read_bytes())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = in_shell(bamsift, line)
    assert result.returncode == 1
    assert "also an input" in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("view -b in.bam -o", "in.bam.bai"),
        ("sort in.bam -o", "in.bai"),
        ("view -T ref.fa in.bam -o", "ref.fa.fai"),
        ("index --reference ref.fa in.bam -o", "ref.fa.fai"),
        ("coverage in.bam -o", "in.bam.csi"),
        ("filter copy.bam in.bam -o out.bam --per-read", "in.bam.crai"),
        ("view -T ref.fa##idx##other in.bam -o", "other"),
        ("view -T ref.fa##idx##other in.bam -b -o", "ref.fa"),
    ],
)
def test_no_index_of_an_input_is_overwritten(bamsift, tmp_path, command, target):
    (tmp_path / "copy.bam").write_bytes((tmp_path / "in.bam").read_bytes())
    (tmp_path / target).touch()
    if target.endswith(".fai"):
        (tmp_path / target).unlink()
        bamsift("calmd in.bam ref.fa")
    assert "also an input" in bamsift.fails(command, target)


@pytest.mark.parametrize(
    "outputs",
    [
        "-o a --rejects ./a",
        "-o a --per-read link",
        "-o a.json --qc a",
        "-o b --qc a --qc-input a",
        "-o b --sort coordinate --write-index --per-read b.csi",
        "--per-read -",
        "--per-read /dev/stdout",
        "--per-read shell > shell",
        "--per-read /dev/stdout > shell",
    ],
)
def test_two_outputs_cannot_go_to_one_place(bamsift, tmp_path, outputs):
    (tmp_path / "link").symlink_to("a")
    before = {*tmp_path.iterdir(), tmp_path / "shell"}
    result = in_shell(bamsift, f"filter in.bam {outputs}", stdout=subprocess.PIPE, errors="replace")
    assert result.returncode
    assert "two outputs" in result.stderr
    assert set(tmp_path.iterdir()) <= before


def test_a_closed_standard_error_lets_no_message_into_a_file(bamsift, tmp_path):
    (tmp_path / "in.sam").write_text("@SQ\tSN:a\tLN:9\nr\t0\tunknown\t1\t0\t1M\t*\t0\t0\tA\t*\n")
    assert "unknown" in bamsift("view --no-PG -o wanted.bam in.sam").stderr
    assert in_shell(bamsift, "view --no-PG -o out.bam - < in.sam 2>&-").returncode == 0
    assert (tmp_path / "out.bam").read_bytes() == (tmp_path / "wanted.bam").read_bytes()
    assert gzip.decompress((tmp_path / "out.bam").read_bytes())


def test_help_that_cannot_be_written_is_a_failure(bamsift):
    for words in ("version", "--help", "view --help"):
        assert in_shell(bamsift, f"{words} > /dev/full").returncode == 1


def test_a_limit_on_file_size(bamsift, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    before = set(tmp_path.iterdir())
    assert in_shell(bamsift, "filter in.bam -o out.bam --qc qc", preexec_fn=limit).returncode
    assert set(tmp_path.iterdir()) == before


def test_jobs_that_index_one_reference_at_once(bamsift, tmp_path):
    contigs = {f"contig{i}": 4 for i in range(5000)}
    (tmp_path / "many.fa").write_text("".join(f">{name}\nACGT\n" for name in contigs))
    Bam(contigs, []).write(tmp_path / "many.bam")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(bamsift, ["calmd many.bam many.fa"] * 4))
    assert len((tmp_path / "many.fa.fai").read_text().splitlines()) == len(contigs)
    assert not list(tmp_path.glob(".*"))
