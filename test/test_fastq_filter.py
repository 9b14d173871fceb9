"""filter on FASTQ: rules, mates, the ways that files are saved, and damage."""

import gzip
import random
import re
from dataclasses import replace

import pytest

from helpers import EOF_BLOCK, bgzf, read_summary, read_table, split_blocks
from helpers.fastq import (
    CODINGS,
    Read,
    as_text,
    interleave,
    random_mates,
    random_reads,
    write_fastq,
)

FIRSTS = random_reads(500)
SECONDS = random_mates(FIRSTS, lengths=(0, 28, 28, 28, 90))
RULES = {
    "length": ("--min-length 16 --max-length 320", lambda r: 16 <= len(r.seq) <= 320),
    "n_bases": ("--max-n 2%", lambda r: r.seq.count("N") <= len(r.seq) * 2 // 100),
    "mean_quality": ("--min-mean-quality 20.5", lambda r: sum(r.scores) >= 20.5 * len(r.seq)),
}
ALL_RULES = " ".join(options for options, _ in RULES.values())


def failures(read):
    return [rule for rule, (_, passes) in RULES.items() if not passes(read)]


def with_reasons(read, reasons):
    return replace(read, comment=f"{read.comment}\tyr:Z:{','.join(reasons)}")


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("batch", [97, 5000, 512 << 10], indirect=True)
def test_every_coding_comes_through_byte_for_byte(bamsift, tmp_path, coding, batch):
    text = as_text(FIRSTS)
    (tmp_path / "in").write_bytes(CODINGS[coding](text))
    assert bamsift("filter in", batch).stdout == text
    assert bamsift("filter", batch, stdin=CODINGS[coding](text)).stdout == text


def test_unselected_reads_are_written_unchanged(bamsift, tmp_path):
    bamsift("filter -U bad.fq", ALL_RULES, stdin=as_text(FIRSTS))
    assert (tmp_path / "bad.fq").read_bytes() == as_text(r for r in FIRSTS if failures(r))


def test_rules_rejects_and_counts(bamsift, tmp_path):
    write_fastq(tmp_path / "in.fq", FIRSTS)
    bamsift("filter in.fq -o out.fq --rejects bad.fq.gz --per-read t.tsv --qc qc", ALL_RULES)
    assert (tmp_path / "out.fq").read_bytes() == as_text(r for r in FIRSTS if not failures(r))
    assert gzip.decompress((tmp_path / "bad.fq.gz").read_bytes()) == as_text(
        with_reasons(r, failures(r)) for r in FIRSTS if failures(r)
    )
    verdicts = [[*failures(read), "kept"][0] for read in FIRSTS]
    rows = read_table(tmp_path / "t.tsv")
    assert [row["verdict"] for row in rows] == verdicts
    for row, read in zip(rows, FIRSTS, strict=True):
        assert (row["name"], row["length"]) == (read.name, str(len(read.seq)))
        assert row["n_bases"] == str(read.seq.count("N"))
        assert row["mean_quality"] == (
            f"{100 * sum(read.scores) // len(read.seq) / 100:.2f}" if read.seq else "NA"
        )
    summary = read_summary(tmp_path / "qc.summary.tsv")
    for rule in RULES:
        assert int(summary[f"rejected_by_{rule}"]) == verdicts.count(rule) > 0


@pytest.mark.parametrize(("mode", "joined"), [("", all), ("--pairs either", any)])
@pytest.mark.parametrize("batch", [150, 3000, 512 << 10], indirect=True)
def test_mates_stay_together(bamsift, tmp_path, mode, joined, batch):
    write_fastq(tmp_path / "1.fq", FIRSTS)
    (tmp_path / "2.fq.gz").write_bytes(gzip.compress(as_text(SECONDS)))
    pairs = zip(FIRSTS, SECONDS, strict=True)
    kept = [pair for pair in pairs if joined(not failures(read) for read in pair)]
    firsts, seconds = zip(*kept, strict=True)
    command = f"filter {ALL_RULES} {mode} {batch}"
    assert bamsift(command, "1.fq 2.fq.gz").stdout == as_text(interleave(firsts, seconds))
    bamsift(
        command, "--interleaved -o a.fq --output2 b.fq.gz --rejects bad.fq",
        stdin=as_text(interleave(FIRSTS, SECONDS)),
    )  # fmt: skip
    assert (tmp_path / "a.fq").read_bytes() == as_text(firsts)
    assert gzip.decompress((tmp_path / "b.fq.gz").read_bytes()) == as_text(seconds)
    assert (tmp_path / "bad.fq").read_bytes() == as_text(
        with_reasons(read, failures(read) or ["mate"])
        for read in interleave(FIRSTS, SECONDS)
        if read not in firsts + seconds
    )


@pytest.mark.parametrize("batch", [700], indirect=True)
def test_compressed_output_is_bgzf_whatever_the_batches(bamsift, tmp_path, batch):
    write_fastq(tmp_path / "1.fq", FIRSTS)
    write_fastq(tmp_path / "2.fq", SECONDS)
    bamsift("filter 1.fq 2.fq -o a.gz")
    packed = (tmp_path / "a.gz").read_bytes()
    assert packed == bamsift("filter 1.fq 2.fq -O fastq.gz -@0", batch).stdout
    assert packed.endswith(EOF_BLOCK)
    assert len(split_blocks(packed)) > 3
    assert gzip.decompress(packed) == as_text(interleave(FIRSTS, SECONDS))


@pytest.mark.parametrize("endings", [("/1", "/2"), (".1", ".2"), ("_1", "_2")])
def test_mates_may_be_numbered(bamsift, tmp_path, endings):
    files = [[replace(r, name=r.name + end) for r in FIRSTS] for end in endings]
    paths = [write_fastq(tmp_path / f"{i}.fq", reads) for i, reads in enumerate(files)]
    (tmp_path / "names").write_text(f"{FIRSTS[3].name}\n@{FIRSTS[7].name}/1 words\n")
    wanted = [reads[i] for i in (3, 7) for reads in files]
    assert bamsift("filter -N names", *paths).stdout == as_text(wanted)


def test_a_subsample_is_that_of_samtools(bamsift, samtools, tmp_path):
    reads = [r for r in FIRSTS if r.seq]
    write_fastq(tmp_path / "in.fq", reads)
    names = {line.split()[0] for line in samtools.lines("view -s 7.3 in.fq")}
    assert 0 < len(names) < len(reads)
    assert bamsift("filter -s 7.3 in.fq").stdout == as_text(r for r in reads if r.name in names)


@pytest.mark.parametrize("memory", ["", "--memory 1M --batch-size 4000"])
def test_sorting_keeps_mates_of_one_name_together(bamsift, memory):
    pairs = list(zip(FIRSTS + FIRSTS[:50], SECONDS + SECONDS[:50], strict=True))
    text = as_text(read for pair in pairs for read in pair)
    pairs.sort(key=lambda pair: int(pair[0].name.split(":")[1]))
    assert bamsift("filter --interleaved --sort name", memory, stdin=text).stdout == as_text(
        read for pair in pairs for read in pair
    )


def test_long_names_count_in_full(bamsift, tmp_path):
    reads = [replace(read, name="x" * 300 + read.name) for read in FIRSTS[:60]]
    write_fastq(tmp_path / "in.fq", reads)
    (tmp_path / "names").write_text("\n".join(read.name for read in reads[::2]))
    kept = bamsift("filter in.fq -N names --sort name-ascii --per-read t.tsv").stdout
    assert kept == as_text(sorted(reads[::2], key=lambda read: read.name))
    assert [row["name"] for row in read_table(tmp_path / "t.tsv")] == [r.name for r in reads]
    assert "record 1: its name is longer" in bamsift.fails("filter in.fq -o out.bam")


def respelt(change):
    return lambda reads: as_text(replace(read, seq=change(read.seq)) for read in reads)


SAVED = {
    "crlf": lambda reads: as_text(reads).replace(b"\n", b"\r\n"),
    "no-final-newline": lambda reads: as_text(reads)[:-1],
    "blank-lines": lambda reads: b"\n" + b"\n".join(as_text([r]) for r in reads) + b"\n \r\n\n",
    "byte-order-mark": lambda reads: b"\xef\xbb\xbf" + as_text(reads),
    "trailing-spaces": lambda reads: as_text(reads).replace(b"\n", b" \n"),
    "lower-case": respelt(str.lower),
    "rna": respelt(lambda seq: seq.replace("T", "U")),
    "dots": respelt(lambda seq: seq.replace("N", ".")),
    "named-plus": lambda reads: b"".join(as_text([r], plus="+" + r.name) for r in reads),
    "wrapped": lambda reads: as_text(reads, width=7),
    "wrapped-crlf": lambda reads: as_text(reads, width=60).replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("batch", [61, 512 << 10], indirect=True)
@pytest.mark.parametrize("last", ["", "ACGTACGTACGTACGTAC"])
def test_files_as_people_save_them(bamsift, tmp_path, way, batch, last):
    reads = [Read("first", "NNTT", "IIII"), *FIRSTS[:120], Read("last", last, "I" * len(last))]
    command = f"filter {ALL_RULES} {batch}"
    bamsift(command, "--qc-input clean --per-read clean.tsv", stdin=as_text(reads))
    kept = bamsift(command, "--qc-input own --per-read own.tsv", stdin=SAVED[way](reads)).stdout
    for ending in (".tsv", ".summary.tsv", ".json"):
        assert (tmp_path / f"own{ending}").read_text() == (tmp_path / f"clean{ending}").read_text()
    mended = way in ("no-final-newline", "blank-lines", "byte-order-mark")
    assert kept == (as_text if mended else SAVED[way])([r for r in reads if not failures(r)])


def test_a_last_empty_read_gets_its_line(bamsift):
    assert bamsift("filter", stdin=b"@a\n\n+\n").stdout == b"@a\n\n+\n\n"


@pytest.mark.parametrize("content", [b"", b"\n\n", gzip.compress(b"", mtime=0), EOF_BLOCK])
def test_an_empty_file(bamsift, tmp_path, content):
    (tmp_path / "in.fq.gz").write_bytes(content)
    bamsift("filter in.fq.gz -o out.fq.gz --qc qc")
    assert (tmp_path / "out.fq.gz").read_bytes() == EOF_BLOCK
    assert read_summary(tmp_path / "qc.summary.tsv")["reads"] == "0"
    assert bamsift("filter --input-fmt fastq", stdin=content).stdout == b""


def test_phred64_only_when_asked(bamsift):
    text = as_text([Read("low", "ACGT", "JJJJ"), Read("high", "ACGT", "hhhh")])
    assert bamsift("filter --min-mean-quality 30", stdin=text).stdout == text
    assert bamsift.lines("filter --min-mean-quality 30 --phred64", stdin=text)[::4] == ["@high"]
    assert bamsift.lines("filter --phred64 -O sam", stdin=text)[-1].endswith("IIII")
    assert "record 1: it has a quality" in bamsift.fails(
        "filter --phred64", stdin=b"@a\nAC\n+\nh5\n"
    )


GOOD = as_text(random_reads(40, lengths=(50,)))


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (b"@a\nACGT\n+\nIII\n", "differ in length"),
        (b"@a\nACGT\n+\nIIIII\n", "differ in length"),
        (b"@a\n\n+\nII\n", "differ in length"),
        (b"@a\nACGT\nIIII\n", "no + line"),
        (b"a\nACGT\n+\nIIII\n", "does not begin with @"),
        (b"@a\nAC1T\n+\nIIII\n", "not a base"),
        (b"@a\nACGT\n+\nII I\n", "Phred+33"),
    ],
)
@pytest.mark.parametrize("batch", [33, 512 << 10], indirect=True)
def test_a_damaged_record_is_named(bamsift, tmp_path, record, cause, batch):
    (tmp_path / "in.fq").write_bytes(GOOD + record + GOOD)
    message = bamsift.fails("filter in.fq -o out.fq", batch)
    assert "in.fq: record 41: " in message
    assert cause in message


def test_text_that_is_cut_anywhere_in_a_record(bamsift):
    record = b"@name\nACGT\n+\nIIII"
    for size in range(1, len(record)):
        assert "input: record 41: " in bamsift.fails("qc -o qc", stdin=GOOD + record[:size])


@pytest.mark.parametrize("coding", ["gzip", "members", "bgzf"])
def test_damaged_gzip_is_named(bamsift, tmp_path, coding):
    packed = CODINGS[coding](as_text(FIRSTS))
    rng = random.Random(3)
    cuts = [packed[:size] for size in (*rng.sample(range(200, len(packed)), 4), -1, -8, -28)]
    flipped = packed[:5000] + bytes([packed[5000] ^ 4]) + packed[5001:]
    for damaged in (*cuts, flipped, packed + b"more"):
        (tmp_path / "in.fq.gz").write_bytes(damaged)
        assert re.search(r"in.fq.gz: record \d+: ", bamsift.fails("filter in.fq.gz -o out.fq"))


def test_a_missing_eof_block_can_be_allowed(bamsift):
    packed = bgzf(GOOD)[: -len(EOF_BLOCK)]
    assert "record 41: the end-of-file block" in bamsift.fails("qc -o qc", stdin=packed)
    assert bamsift("filter --ignore-missing-eof", stdin=packed).stdout == GOOD


@pytest.mark.parametrize("batch", [300, 512 << 10], indirect=True)
@pytest.mark.parametrize(
    ("firsts", "seconds", "words"),
    [
        (FIRSTS, SECONDS[:-1], "1.fq: record 500: it has no mate, because 2.fq ends"),
        (FIRSTS[:9], SECONDS, "2.fq: record 10: it has no mate, because 1.fq ends"),
        (FIRSTS, [], "1.fq: record 1: it has no mate"),
        (FIRSTS, SECONDS[:76] + SECONDS[77:], "2.fq: record 77: the mates are out of step"),
    ],
)
def test_mates_out_of_step(bamsift, tmp_path, batch, firsts, seconds, words):
    write_fastq(tmp_path / "1.fq", firsts)
    write_fastq(tmp_path / "2.fq", seconds)
    assert words in bamsift.fails("filter 1.fq 2.fq -o out.fq", batch)


def test_interleaved_mates_out_of_step(bamsift):
    reads = interleave(FIRSTS, SECONDS)
    for kept, words in ((reads[:-1], "999: the input ends"), (reads[1:], "2: the mates are out")):
        assert words in bamsift.fails("qc --interleaved -o qc", stdin=as_text(kept))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("in.fq -q 20", "--min-mean-quality"),
        ("in.fq --min-identity 0.9", "for alignments"),
        ("in.fq --mark-duplicates", "for alignments"),
        ("in.fq --mark", "no flags"),
        ("in.fq -x NM", "no tags"),
        ("in.fq --sort coordinate", "only by name"),
        ("in.fq --output2 b.fq", "needs mates"),
        ("in.fq --pairs both", "--interleaved"),
        ("in.fq --rejects b.bam", "rejects are FASTQ"),
        ("in.fq other.fq --pairs each", "stay together"),
        ("in.fq other.fq --interleaved", "one file"),
        ("in.fq other.fq --output2 other.fq", "other.fq"),
        ("in.fq absent.fq", "absent.fq"),
    ],
)
def test_what_does_not_fit_fastq_is_refused(bamsift, tmp_path, options, words):
    (tmp_path / "in.fq").write_bytes(GOOD)
    (tmp_path / "other.fq").write_bytes(GOOD)
    assert words in bamsift.fails("filter -o a.fq", options)
