"""BAM and BGZF, written and read from the specification, with no help from htslib."""

import gzip
import re
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path

OPS = "MIDNSHP=X"
BASES = "=ACMGRSVTWYHKDBN"
BASES_TO_HEX = str.maketrans(BASES, "0123456789abcdef")
HEX_TO_BASES = str.maketrans("0123456789abcdef", BASES)
NUMBERS = dict(zip("cCsSiIf", "bBhHiIf", strict=True))
FIXED_FIELDS = struct.Struct("<iiBBHHHiiii")
BLOCK_SIZE = 65280


def parse_cigar(text):
    return [(int(length), op) for length, op in re.findall(r"(\d+)(\D)", text)]


@dataclass
class Record:
    name: str
    flag: int = 0
    contig: int = -1
    position: int = -1  # from 0
    mapq: int = 0
    cigar: list = field(default_factory=list)  # of (length, op)
    seq: str = ""  # empty for *
    qual: bytes = b""  # empty for *
    mate_contig: int = -1
    mate_position: int = -1
    tlen: int = 0
    tags: dict = field(default_factory=dict)  # name: (type, value); an array's type is as in "Bc"
    cigar_in_tag: bool = field(default=False, compare=False)

    def total(self, ops):
        return sum(length for length, op in self.cigar if op in ops)

    @property
    def end(self):
        return self.position + self.total("MDN=X")

    @property
    def aligned(self):
        return not self.flag & 4 and self.contig >= 0 and self.position >= 0 and bool(self.cigar)

    def tag(self, name):
        return self.tags[name][1] if name in self.tags else None

    def bin(self):
        last = max(self.position if self.flag & 4 else self.end - 1, self.position)
        for shift, first_bin in ((14, 4681), (17, 585), (20, 73), (23, 9), (26, 1)):
            if self.position >> shift == last >> shift:
                return first_bin + (self.position >> shift)
        return 0

    def encode(self):
        """With its length word."""
        words = [length << 4 | OPS.index(op) for length, op in self.cigar]
        tags = self.tags
        if self.cigar_in_tag or len(words) > 0xFFFF:
            tags = {**tags, "CG": ("BI", words)}
            words = [len(self.seq) << 4 | OPS.index("S"), self.total("MDN=X") << 4 | OPS.index("N")]
        place = (self.contig, self.position, len(self.name) + 1, self.mapq, self.bin() & 0xFFFF)
        mate = (self.mate_contig, self.mate_position, self.tlen)
        body = (
            FIXED_FIELDS.pack(*place, len(words), self.flag, len(self.seq), *mate)
            + self.name.encode()
            + struct.pack(f"<x{len(words)}I", *words)
            + bytes.fromhex(self.seq.translate(BASES_TO_HEX) + "0" * (len(self.seq) % 2))
            + (self.qual or b"\xff" * len(self.seq))
            + b"".join(encode_tag(name, *tag) for name, tag in tags.items())
        )
        return struct.pack("<I", len(body)) + body


def encode_tag(name, kind, value):
    if kind in NUMBERS:
        data = struct.pack("<" + NUMBERS[kind], value)
    elif kind[0] == "B":
        data = struct.pack(f"<I{len(value)}{NUMBERS[kind[1]]}", len(value), *value)
    else:
        data = value.encode() + b"\0" * (kind != "A")
    return (name + kind).encode() + data


def decode_tags(data, at):
    tags = {}
    while at < len(data):
        name, kind = data[at : at + 2].decode(), chr(data[at + 2])
        if kind in NUMBERS:
            (value,) = struct.unpack_from("<" + NUMBERS[kind], data, at + 3)
        elif kind == "B":
            kind += chr(data[at + 3])
            (count,) = struct.unpack_from("<I", data, at + 4)
            value = list(struct.unpack_from(f"<{count}{NUMBERS[kind[1]]}", data, at + 8))
        else:
            value = data[at + 3 : at + 4 if kind == "A" else data.index(0, at + 3)].decode()
        assert name not in tags, f"two {name} tags"
        tags[name] = (kind, value)
        at += len(encode_tag(name, kind, value))
    return tags


def decode_record(body):
    contig, position, name_size, mapq, stated_bin, n_ops, flag, length, *mate = (
        FIXED_FIELDS.unpack_from(body)
    )
    at_cigar = FIXED_FIELDS.size + name_size
    at_seq = at_cigar + 4 * n_ops
    at_qual = at_seq + (length + 1) // 2
    tags = decode_tags(body, at_qual + length)
    in_tag = "CG" in tags
    words = tags.pop("CG")[1] if in_tag else struct.unpack_from(f"<{n_ops}I", body, at_cigar)
    name = body[FIXED_FIELDS.size : at_cigar - 1].decode()
    cigar = [(word >> 4, OPS[word & 15]) for word in words]
    seq = body[at_seq:at_qual].hex()[:length].translate(HEX_TO_BASES)
    qual = b"" if body[at_qual : at_qual + 1] == b"\xff" else body[at_qual : at_qual + length]
    record = Record(name, flag, contig, position, mapq, cigar, seq, qual, *mate, tags, in_tag)
    assert not cigar or stated_bin == record.bin() & 0xFFFF, f"{name} has the wrong bin"
    return record


def bgzf_block(data, level=1, before=b"", after=b""):
    """`before` and `after` are extra subfields, to stand around the one that gives the size."""
    deflater = zlib.compressobj(level, wbits=-15)
    stream = deflater.compress(data) + deflater.flush()
    extra_size = len(before) + 6 + len(after)
    header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff" + struct.pack("<H", extra_size)
    extra = before + b"BC" + struct.pack("<HH", 2, extra_size + len(stream) + 19) + after
    return header + extra + stream + struct.pack("<II", zlib.crc32(data), len(data))


EOF_BLOCK = bgzf_block(b"")


def bgzf(data, size=BLOCK_SIZE, level=1):
    """Cuts blocks with no regard for records, as Picard does."""
    blocks = (bgzf_block(data[at : at + size], level) for at in range(0, len(data), size))
    return b"".join(blocks) + EOF_BLOCK


def split_blocks(data):
    """The blocks of a file that has no extra subfields."""
    blocks, at = [], 0
    while at < len(data):
        size = struct.unpack_from("<H", data, at + 16)[0] + 1
        blocks.append(data[at : at + size])
        at += size
    return blocks


@dataclass
class Bam:
    contigs: dict  # name: length
    records: list
    text: str = ""  # of the header; by default the @SQ lines

    def encode_header(self):
        lines = (f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in self.contigs.items())
        text = (self.text or "".join(lines)).encode()
        parts = [b"BAM\1", struct.pack("<I", len(text)), text, struct.pack("<I", len(self.contigs))]
        for name, length in self.contigs.items():
            parts += [struct.pack("<I", len(name) + 1), name.encode(), struct.pack("<xI", length)]
        return b"".join(parts)

    def encode(self):
        """Not yet compressed."""
        return self.encode_header() + b"".join(record.encode() for record in self.records)

    def write(self, path):
        path.write_bytes(bgzf(self.encode()))
        return path


def read_bam(source):
    """Reads a path or bytes. Checks the CRCs, the end-of-file block and each record's bin."""
    packed = source.read_bytes() if isinstance(source, Path) else source
    assert packed.endswith(EOF_BLOCK)
    data, at = gzip.decompress(packed), 4
    assert data.startswith(b"BAM\1")

    def number():
        nonlocal at
        at += 4
        return struct.unpack_from("<I", data, at - 4)[0]

    def counted_bytes():
        nonlocal at
        size = number()
        at += size
        return data[at - size : at]

    text = counted_bytes().decode()
    contigs = {counted_bytes()[:-1].decode(): number() for _ in range(number())}
    records = []
    while at < len(data):
        records.append(decode_record(counted_bytes()))
    return Bam(contigs, records, text)
