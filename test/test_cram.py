"""CRAM in every layout, on one thread and with a decoder for each slice."""

import random
import struct
import zlib

import pytest

from helpers import Bam

LAYOUTS = [
    "version=3.0,seqs_per_slice=50",
    "version=3.0,seqs_per_slice=40,slices_per_container=7",
    "version=3.0,seqs_per_slice=100,multi_seq_per_slice=1",
    "version=3.0,seqs_per_slice=100,embed_ref=1",
    "version=3.0,seqs_per_slice=100,no_ref=1",
    "version=3.0,seqs_per_slice=100,lossy_names=1",
    "version=2.1,seqs_per_slice=100",
]
SMALL_SLICES = "-O cram,version=3.0,seqs_per_slice=40,slices_per_container=3"


@pytest.fixture
def cram_records(samtools, sample, tmp_path):
    """Writes in.bam, sorted, and in.cram. Returns a function that decodes a file with samtools."""
    # Versions of htslib store overhanging reads and those without SEQ differently.
    records = [r for r in sample.records if r.seq and r.end <= len(sample.reference_of(r))]
    Bam(sample.bam.contigs, records).write(tmp_path / "unsorted.bam")
    samtools("sort -o in.bam unsorted.bam")
    samtools("view -O cram,version=3.0 -o in.cram in.bam -T", sample.fasta)

    def decode(*arguments):
        lines = samtools.lines("view -x MD -x NM -T", sample.fasta, *arguments)
        assert lines
        return lines

    return decode


def test_cram_is_read(bamsift, samtools, sample, tmp_path, cram_records):
    bamsift("filter -q 20 -o file.bam in.cram --reference", sample.fasta)
    assert cram_records("file.bam") == cram_records("-q 20 in.cram")
    bamsift("filter -o pipe.bam -T", sample.fasta, stdin=(tmp_path / "in.cram").read_bytes())
    assert cram_records("pipe.bam") == cram_records("in.cram")
    wanted = samtools.text("flagstat in.bam")
    assert bamsift.text("flagstat in.cram --reference", sample.fasta) == wanted


def test_cram_is_written_and_indexed(bamsift, sample, tmp_path, cram_records):
    bamsift("filter --sort coordinate --write-index -o out.cram unsorted.bam -T", sample.fasta)
    assert (tmp_path / "out.cram").read_bytes().startswith(b"CRAM")
    assert cram_records("out.cram") == cram_records("in.cram")
    assert cram_records("out.cram chr2") == cram_records("-e", 'rname=="chr2"', "in.cram")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_samtools_records(bamsift, samtools, sample, cram_records, layout):
    samtools(f"view -O cram,{layout} -o some.cram in.bam -T", sample.fasta)
    wanted = cram_records("some.cram")
    for threads in (0, 3):
        assert bamsift.lines(f"view -@{threads} -x MD -x NM some.cram -T", sample.fasta) == wanted
    assert bamsift.text("flagstat -@3 some.cram") == samtools.text("flagstat in.bam")


def test_unsorted_slices_come_in_order_from_a_pipe(bamsift, samtools, sample, cram_records):
    data = samtools("view unsorted.bam", SMALL_SLICES, "-T", sample.fasta).stdout
    bamsift("view -@7 -o out.bam -T", sample.fasta, stdin=data)
    (bamsift.folder / "some.cram").write_bytes(data)
    assert cram_records("out.bam") == cram_records("some.cram")


def scatter_references(samtools, sample, places):
    """Writes some.cram, with each contig in turn in one of `places`."""
    folder, header = samtools.folder, []
    (folder / "sums").mkdir()
    samtools("view -o some.cram", SMALL_SLICES, "-T", sample.fasta, "in.bam")
    for number, line in enumerate(samtools.lines("view --no-PG -H some.cram")):
        fields = dict(field.split(":", 1) for field in line.split("\t")[1:])
        name, place, path = fields.get("SN"), places[number % len(places)], "moved.fa"
        if name and place == "checksum":
            (folder / "sums" / fields["M5"]).write_text(sample.genome[name].upper())
        elif name:
            path = f"{name if place == 'own' else place}.fa"
            with (folder / path).open("a") as fasta:
                print(f">{name}\n{sample.genome[name]}", file=fasta)
            samtools("faidx", path)
        header.append(line.replace(str(sample.fasta), path) + "\n")
    (folder / "header.sam").write_text("".join(header))
    samtools("reheader --no-PG --in-place header.sam some.cram")


@pytest.mark.parametrize("places", ["shared", "own", "checksum", "checksum own", "given own"])
def test_references_are_found_wherever_htslib_looks(
    bamsift, samtools, sample, cram_records, places
):
    scatter_references(samtools, sample, places.split())
    wanted = cram_records("in.cram")
    command = "view -x MD -x NM some.cram" + " -T given.fa" * ("given" in places)
    for threads in (0, 3, 31):
        result = bamsift(command, f"-@{threads}", REF_PATH="sums")
        assert (result.stdout.decode().splitlines(), result.stderr) == (wanted, "")
    samtools("index some.cram")
    samtools("index in.cram")
    regions = list(reversed(sample.genome))
    lines = bamsift.lines(command, "-@3", *regions, REF_PATH="sums")
    assert lines == cram_records("in.cram", *regions)


def test_a_checksum_s_file_outranks_the_header_s(bamsift, samtools, sample, cram_records):
    scatter_references(samtools, sample, ["checksum"])
    changed = (f">{name}\n{'A' * len(bases)}\n" for name, bases in sample.genome.items())
    (bamsift.folder / "moved.fa").write_text("".join(changed))
    samtools("faidx moved.fa")
    command = "view -@3 -x MD -x NM some.cram"
    assert bamsift.lines(command, REF_PATH="sums") == cram_records("in.cram")
    assert "MD5" in bamsift.fails(command, "-o out.sam")


def test_a_cut_is_named_after_slices_were_decoded_again(bamsift, samtools, sample, cram_records):
    scatter_references(samtools, sample, ["own"])
    data = (bamsift.folder / "some.cram").read_bytes()
    assert "end-of-file" in bamsift.fails("view -@31 -o out.sam", stdin=data[:-38])
    assert "populate" not in bamsift.fails("view -@31 -o out.sam", stdin=data[:-30])


@pytest.mark.parametrize(
    "option",
    [
        "decode_md=0",
        'filter=mapq>30&&rname!="chr2"',
        'filter=mapq>30&&library!="none"',
        "required_fields=0x1f",
        "nthreads=2",
        "reference={}",
    ],
)
def test_input_options_reach_every_slice(bamsift, samtools, sample, cram_records, option):
    samtools("view -o some.cram in.bam", SMALL_SLICES, "-T", sample.fasta)
    options = "--input-fmt-option", option.format(sample.fasta), "-T", sample.fasta
    lines = bamsift.lines("view -@3 some.cram", *options)
    assert lines == bamsift.lines("view -@0 some.cram", *options)
    assert len(lines) == len(cram_records("some.cram", *options[:2]))


def test_a_count_decodes_what_an_input_filter_reads(bamsift, sample, cram_records):
    options = "--input-fmt-option filter=[NM]>0&&length(seq)>50 in.cram -T", sample.fasta
    for threads in ("-@0", "-@3"):
        assert int(bamsift.text("view -c", threads, *options)) == len(cram_records(*options))


def test_damage_is_refused_or_changes_nothing(bamsift, samtools, sample, cram_records, effort):
    data = samtools("view in.bam", SMALL_SLICES, "-T", sample.fasta).stdout
    whole = bamsift("view -@0 -T", sample.fasta, stdin=data).stdout
    rng, refused = random.Random(1), 0
    for _ in range(10 * effort):
        at = rng.randrange(len(data))
        for rest in (b"", data[at + 1 :], bytes([data[at] ^ 1]) + data[at + 1 :]):
            result = bamsift("view -@3 -T", sample.fasta, stdin=data[:at] + rest, status=None)
            assert (result.returncode, result.stdout) == (0, whole) or result.returncode == 1, at
            refused += result.returncode
    assert refused >= 20 * effort


def test_the_first_damaged_record_is_named(bamsift, samtools, sample, cram_records):
    data = bytearray(samtools("view in.bam", SMALL_SLICES, "-T", sample.fasta).stdout)
    data[len(data) // 2] ^= 1
    alone, shared = (
        bamsift.fails(f"view -@{threads} -o out.sam -T", sample.fasta, stdin=data[:-1000])
        for threads in (0, 7)
    )
    assert alone.startswith("bamsift view: standard input: record ")
    assert shared == alone


def with_late_first_container(data):
    """The first container of reads says that three billion records came before it."""

    def after_number(at):
        """The first byte's leading ones count the bytes after it."""
        return at + 1 + 8 - (data[at] ^ 0xFF).bit_length()

    def bounds(start):
        """Where the container's count of earlier records, and its checksum, begin."""
        places = [start + 4]
        for _ in range(8):
            places.append(after_number(places[-1]))
        end = places[-1]
        for _ in range(data[places[-2]]):
            end = after_number(end)
        return places[4], end

    start = bounds(26)[1] + 4 + struct.unpack_from("<i", data, 26)[0]
    count, checksum = bounds(start)
    assert data[count] == 0
    head = data[start:count] + struct.pack(">BI", 0xF0, 3 * 10**9) + data[count + 1 : checksum]
    return data[:start] + head + struct.pack("<I", zlib.crc32(head)) + data[checksum + 4 :]


def test_billions_of_earlier_records(bamsift, samtools, sample, cram_records):
    data = with_late_first_container((bamsift.folder / "in.cram").read_bytes())
    assert bamsift.text("flagstat -@3", stdin=data) == samtools.text("flagstat in.bam")


def test_a_missing_reference_is_named_without_blank_lines(bamsift, samtools, sample, cram_records):
    header = samtools.text("view -H in.cram").replace(str(sample.fasta), "moved.fa")
    (bamsift.folder / "header.sam").write_text(header)
    samtools("reheader --no-PG --in-place header.sam in.cram")
    lines = bamsift("view -@3 in.cram", status=1).stderr.splitlines()
    assert all(lines)
    assert "--reference" in lines[-1]


def test_an_embedded_reference_outranks_the_header_s(bamsift, samtools, sample, cram_records):
    fasta = bamsift.folder / "own.fa"
    fasta.write_bytes(sample.fasta.read_bytes())
    samtools("view -o some.cram in.bam", SMALL_SLICES + ",embed_ref=1", "-T", fasta)
    wanted = cram_records("some.cram")
    fasta.write_text("".join(f">{name}\nACGT\n" for name in sample.genome))
    samtools("faidx own.fa")
    assert bamsift.lines("view -@3 -x MD -x NM some.cram") == wanted


@pytest.mark.parametrize("option", ["nthreads=2", "block_size=999", "cache_size=99999", "level=1"])
@pytest.mark.parametrize(
    "form", ["bam", "sam", "sam.gz", "cram,seqs_per_slice=40,slices_per_container=3"]
)
def test_no_option_of_htslib_loses_reads(bamsift, samtools, sample, cram_records, form, option):
    options = f"--input-fmt-option {option} --output-fmt-option {option} -T", sample.fasta
    index = "--write-index" * (form != "sam")
    bamsift(f"view -h in.bam -O {form} -o some", index, *options)
    assert cram_records("some") == cram_records("in.cram" if "cram" in form else "in.bam")
    count = samtools.text("view -c in.bam")
    assert bamsift.text("view -c some", *options) == count
    assert bamsift.text("view -c", *options, stdin=(bamsift.folder / "some").read_bytes()) == count
    if index:
        assert bamsift.text("view -c some chr2", *options) == samtools.text(
            "view -c -e", 'rname=="chr2"', "in.bam"
        )
