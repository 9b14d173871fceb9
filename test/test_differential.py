"""Random files through random plans: against samtools, and against bamsift run another way."""

import gzip
import random
from collections import Counter

import pytest

from helpers import EOF_BLOCK, Bam, bgzf_block, random_records, read_bam, write_sample
from helpers.paired import in_order, paired_bam

N_PLANS = 12
SAMTOOLS_OPTIONS = [
    lambda rng: f"-q {rng.choice([1, 5, 20, 21, 61, 255])}",
    lambda rng: f"-f {rng.choice([1, 2, 16, 65])}",
    lambda rng: f"-F {rng.randrange(4096) & rng.randrange(4096) & 0xF3C}",
    lambda rng: f"--rf {rng.randrange(1, 4096)}",
    lambda rng: f"-G {rng.choice([17, 48, 0x401])}",
    lambda rng: f"-m {rng.choice([1, 16, 100, 151])}",
    lambda rng: f"-s {rng.randrange(9)}.{rng.randrange(5, 10)}",
    lambda rng: "-L some.bed",
    lambda rng: "-N names",
    lambda rng: rng.choice(["-r a", "-d NM", "-d MD"]),
    lambda rng: "-e " + rng.choice(["[NM]<4", "!([NM]>2)", "rlen>qlen||tlen<0", "flag.read1"]),
    lambda rng: rng.choice(["-x XA,Bc,XZ", "-x BC -x Bf", "--keep-tag NM,MD,RG,XH,BI"]),
    lambda rng: rng.choice(["--add-flags 0x200", "--remove-flags 0x600"]),
]
OWN_OPTIONS = [
    lambda rng: (
        f"--max-edits {rng.choice([0, 3, '5%', '30%'])}" + rng.choice(["", " --count-clips"])
    ),
    lambda rng: f"--min-identity 0.{rng.randrange(5, 10)}",
    lambda rng: f"--max-clip {rng.randrange(40)}%",
    lambda rng: f"--min-mean-quality {rng.randrange(30)}",
    lambda rng: f"--pairs {rng.choice(['both', 'either'])}",
    lambda rng: "--mark-duplicates",
    lambda rng: "--tag-errors",
    lambda rng: "--calmd",
    lambda rng: rng.choice(["--rescore", "--rescore --traceback", "--max-gain 5"]),
    lambda rng: f"--sort {rng.choice(['coordinate', 'name', 'name-ascii', 'tag:NM', 'tag:RG'])}",
    lambda rng: rng.choice(["--targets some.bed", "--windows 5000"]),
    lambda rng: "--qc-input raw",
]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(N_PLANS * metafunc.config.getoption("effort")))


def random_blocks(rng, data):
    """htslib reads the header, and takes only plain blocks for BGZF."""
    blocks, at = [bgzf_block(data[:2000])], 2000
    sizes = rng.choice([[65280], [1, 3, 35, 300, 5000], [2, 4000, 60000]])
    while at < len(data):
        size, extra = rng.choice(sizes), rng.choice([b"", b"", b"XY\2\0BC"])
        level, where = rng.choice([0, 1, 6]), rng.choice(["before", "after"])
        blocks.append(bgzf_block(data[at : at + size], level, **{where: extra}))
        blocks += [EOF_BLOCK] * rng.choice([0, 0, 0, 1, 3])
        at += size
    return b"".join(blocks) + EOF_BLOCK


@pytest.fixture
def rng(genome, seed, tmp_path):
    """Writes the same records as in.bam, for samtools, and as odd.bam."""
    rng = random.Random(seed)
    pairs = paired_bam(genome, rng.choice([1, 20, 100]), seed)
    records = pairs.records + random_records(genome, rng.choice([0, 30, 300]), seed, 60)
    rng.shuffle(records)
    records = rng.choice([records, in_order(records), sorted(records, key=lambda r: r.name)])
    write_sample(tmp_path, genome, [])
    bam = Bam(pairs.contigs, records, pairs.text.replace("coordinate", "unknown"))
    bam.write(tmp_path / "in.bam")
    (tmp_path / "odd.bam").write_bytes(random_blocks(rng, bam.encode()))
    (tmp_path / "names").write_text("".join(r.name + "\n" for r in records[::2]))
    starts = [rng.randrange(8000) for _ in range(9)]
    rows = (f"chr{rng.randint(1, 2)}\t{at}\t{at + rng.choice([1, 99, 999])}\n" for at in starts)
    (tmp_path / "some.bed").write_text("".join(rows))
    return rng


def pick(rng, options, most):
    return " ".join(option(rng) for option in rng.sample(options, rng.randint(0, most)))


def run_some_way(bamsift, rng, plan):
    way = f"-@ {rng.choice([0, 1, 2, 7])} --level {rng.choice([0, 1, 6, 9])} "
    way += rng.choice(["", "--batch-size 1", "--batch-size 7K", "--batch-size 90K"])
    way += rng.choice(["", " --memory 1"])
    if rng.random() < 0.5:
        bamsift(plan, way, "odd.bam")
    else:
        bamsift(plan, way, stdin=(bamsift.folder / "odd.bam").read_bytes())


def test_a_plan_equals_a_chain_of_samtools(bamsift, samtools, rng, tmp_path):
    options = pick(rng, SAMTOOLS_OPTIONS, 4)
    chained = samtools("view -u in.bam", options).stdout
    if rng.random() < 0.5:
        options += " --calmd"
        chained = samtools("calmd -u - ref.fa", stdin=chained).stdout
    order = rng.choice(["", "coordinate", "coordinate", "name"])
    if order:
        options += f" --sort {order}" + " --write-index" * (order == "coordinate")
        chained = samtools("sort -u", "-n" * (order == "name"), stdin=chained).stdout
    run_some_way(bamsift, rng, f"filter {options} --reference ref.fa --qc qc -o out.bam")
    assert read_bam(tmp_path / "out.bam").records == read_bam(chained).records
    assert (tmp_path / "qc.flagstat").read_bytes() == samtools("flagstat -", stdin=chained).stdout
    if order == "coordinate":
        (tmp_path / "chained.bam").write_bytes(chained)
        samtools("index chained.bam")
        for command in ("idxstats {}", f"view {{}} chr1:{rng.randrange(1, 4000)}-4000 long *"):
            assert samtools.text(command.format("out.bam")) == samtools.text(
                command.format("chained.bam")
            )
        assert (tmp_path / "qc.idxstats").read_text() == samtools.text("idxstats chained.bam")


def test_a_plan_accounts_for_every_record_however_it_is_run(bamsift, rng, tmp_path):
    options = pick(rng, SAMTOOLS_OPTIONS, 2) + " " + pick(rng, OWN_OPTIONS, 7)
    if "--targets" in options or "--windows" in options:
        options = options.replace("--qc-input raw", "") + " --sort coordinate"
    plan = f"filter {options} --reference ref.fa --no-PG --per-read reads.tsv --qc qc "
    plan += "--rejects bad.bam -o out.bam"
    inputs = set(tmp_path.iterdir())

    def outputs():
        return {
            path.name: (gzip.decompress if path.suffix == ".bam" else bytes)(path.read_bytes())
            for path in set(tmp_path.iterdir()) - inputs
        }

    bamsift(plan, "--device cpu -@ 0 in.bam")
    wanted = outputs()
    read, kept, dropped = (
        Counter((r.name, r.position, r.seq) for r in read_bam(tmp_path / name).records)
        for name in ("in.bam", "out.bam", "bad.bam")
    )
    assert kept + dropped == read
    assert wanted["reads.tsv"].count(b"\n") == 1 + read.total()
    for _ in range(2):
        run_some_way(bamsift, rng, plan)
        assert outputs() == wanted
