"""One program that writes both inputs, or reads both outputs, each through a pipe."""

import gzip
import os
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from helpers import read_summary
from helpers.fastq import Read, as_text, interleave, random_mates, random_reads

FIRSTS = random_reads(300, lengths=(2000,)) * 8
SECONDS = random_mates(FIRSTS[:300], lengths=(30,)) * 8


@contextmanager
def writing(folder, pieces, order=(0, 1)):
    """Opens pipes named 0 and 1 in that order, and then writes each (number, bytes) in turn."""

    def write():
        with suppress(BrokenPipeError):
            pipes = {number: os.open(folder / str(number), os.O_WRONLY) for number in order}
            try:
                for number, piece in pieces:
                    os.write(pipes[number], piece)
            finally:
                for pipe in pipes.values():
                    os.close(pipe)

    for number in order:
        os.mkfifo(folder / str(number))
    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    yield
    writer.join()


def in_step(firsts, seconds):
    return [(i % 2, as_text([read])) for i, read in enumerate(interleave(firsts, seconds))]


@pytest.mark.parametrize("threads", [0, 3])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_mates_written_in_step(bamsift, tmp_path, threads, order):
    with writing(tmp_path, in_step(FIRSTS, SECONDS), order):
        kept = bamsift("filter 0 1 -@", threads).stdout
    assert kept == as_text(interleave(FIRSTS, SECONDS))


@pytest.mark.parametrize(
    "coding", [bytes, lambda text: gzip.compress(text, 1)], ids=["plain", "gzip"]
)
def test_very_unequal_mates_in_large_batches(bamsift, tmp_path, coding):
    """A batch's worth of the short ones comes with more of the long ones than is ever held."""
    short = random_reads(100, lengths=(12,))
    long = [Read(read.name, "A" * 1000, "I" * 1000) for read in short]
    with writing(tmp_path, [(0, coding(as_text(short))), (1, as_text(long))] * 450):
        bamsift("qc --batch-size 128M -o qc 0 1")
    assert read_summary(tmp_path / "qc.summary.tsv")["reads"] == "90000"


def test_one_mate_written_before_the_other(bamsift, tmp_path):
    with writing(tmp_path, [(1, as_text(FIRSTS)), (0, gzip.compress(as_text(SECONDS)))]):
        kept = bamsift("filter 0 1").stdout
    assert kept == as_text(interleave(SECONDS, FIRSTS))


def test_a_failure_does_not_wait_for_the_writer(bamsift, tmp_path):
    with writing(tmp_path, in_step(FIRSTS[1:] * 9, (SECONDS * 9)[9:])):
        assert "out of step" in bamsift.fails("filter 0 1 -o out.fq")


def test_alignments(bamsift, sample, tmp_path):
    with writing(tmp_path, [(1, sample.path.read_bytes()), (0, sample.path.read_bytes())]):
        kept = bamsift("filter --no-PG -u 0 1").stdout
    twice = bamsift("filter --no-PG -u -", sample.path, stdin=sample.path.read_bytes())
    assert kept == twice.stdout


def test_pairs_of_sequences(bamsift, tmp_path):
    with writing(tmp_path, in_step(FIRSTS, FIRSTS)):
        assert bamsift.text("snake -c -E 100% 0 1") == f"{len(FIRSTS)}\n"


def test_one_pipe_is_not_two_inputs(bamsift):
    assert "one pipe" in bamsift.fails("filter - /dev/stdin", stdin=as_text(SECONDS))


def test_one_reader_of_both_outputs(bamsift, tmp_path):
    (tmp_path / "in.fq.gz").write_bytes(gzip.compress(as_text(interleave(FIRSTS, FIRSTS)), 1))
    for name in "01":
        os.mkfifo(tmp_path / name)
    with (tmp_path / "both").open("wb") as both:
        reader = subprocess.Popen(["paste", "0", "1"], cwd=tmp_path, stdout=both)
    bamsift("filter -@0 --interleaved in.fq.gz -o 0 --output2 1")
    assert reader.wait() == 0
    lines = as_text(FIRSTS).splitlines()
    assert (tmp_path / "both").read_bytes() == b"".join(b"%s\t%s\n" % (x, x) for x in lines)
