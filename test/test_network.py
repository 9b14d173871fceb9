"""Nothing is fetched unless the user gave a URL. The only server is the test's own, on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from helpers import Bam, Record, read_bam

RECORDS = [Record(f"r{i}", 0, i, 2, 9, [(4, "M")], "GTAC", b"\x20" * 4) for i in range(2)]
LOCATIONS = [
    "{}/ref.fa",
    "file:{}/ref.fa",
    "preload:{}/ref.fa",
    "half.fa##idx##{}/ref.fa.fai",
    "{0}/ref.fa\tUR:{0}/ref.fa",
]
COMMANDS = [
    "view in.cram",
    "view in.cram -T half.fa",
    "view in.cram b",
    "index in.cram",
    "stats in.cram",
    "qc -o qc --shard 2/2 in.cram",
    "filter in.bam in.cram -o out.bam",
    "view in.bam -o out.cram",
    "view in.bam -T half.fa -q 10 -o out.cram -U bad.cram",
    "filter in.bam --tag-errors --reference half.fa -o out.bam",
]


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.requestline)


@pytest.fixture
def server(bamsift, tmp_path):
    """It is the proxy too, so it would also be given any request for another host."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        for scheme in ("http", "https", "ftp", "all"):
            bamsift.environment[f"{scheme}_proxy"] = server.url
        bamsift.environment |= {"no_proxy": "127.0.0.1", "HOME": str(tmp_path), "REF_PATH": ""}
        bamsift.environment["CUDA_CACHE_DISABLE"] = "1"  # or the driver writes under HOME
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def write_inputs(samtools, location):
    """The CRAM needs both contigs, and half.fa has one."""
    folder = samtools.folder
    (folder / "half.fa").write_text(">a\nACGTACGT\n")
    (folder / "ref.fa").write_text(">a\nACGTACGT\n>b\nACGTACGG\n")
    text = "@HD\tVN:1.6\tSO:coordinate\n"
    text += "".join(f"@SQ\tSN:{name}\tLN:8\tUR:{location}\n" for name in "ab")
    Bam({"a": 8, "b": 8}, RECORDS, text).write(folder / "in.bam")
    Bam({"a": 8, "b": 8}, RECORDS).write(folder / "bare.bam")
    samtools("view -T ref.fa -O cram,multi_seq_per_slice=1 -o bare.cram bare.bam")
    header = samtools.text("view -H bare.cram").replace(str(folder / "ref.fa"), location)
    (folder / "header.sam").write_text(header)
    samtools("reheader --no-PG --in-place header.sam bare.cram")
    (folder / "bare.cram").rename(folder / "in.cram")
    samtools("index in.cram")


@pytest.mark.parametrize("location", LOCATIONS)
def test_no_header_brings_a_download(bamsift, samtools, server, location):
    write_inputs(samtools, location.format(server.url))
    for command in COMMANDS:
        assert bamsift(command, status=None).returncode in (0, 1)
        assert not server.requests, command
    assert "in.cram" in bamsift("view in.cram", status=1).stderr
    assert len(bamsift.lines("view in.cram -T ref.fa")) == len(RECORDS)


def test_a_ticket_for_a_server_is_not_followed(bamsift, server, tmp_path):
    ticket = f'{{"htsget":{{"format":"BAM","urls":[{{"url":"{server.url}/in.bam"}}]}}}}\n'
    (tmp_path / "ticket").write_text(ticket)
    Bam({"a": 8, "b": 8}, RECORDS).write(tmp_path / "in.bam")
    for command in ("view", "index", "qc -o qc", "view in.bam -L", "filter in.bam", "align"):
        assert "ticket" in bamsift.fails(command, "ticket")
    assert not server.requests


def test_a_url_from_the_user_is_read(bamsift, server, tmp_path):
    if "libcurl=yes" not in bamsift.text("version"):
        pytest.skip("this htslib reads no URLs")
    Bam({"a": 8, "b": 8}, RECORDS).write(tmp_path / "in.bam")
    assert read_bam(bamsift(f"view -b {server.url}/in.bam").stdout).records == RECORDS
    assert server.requests
