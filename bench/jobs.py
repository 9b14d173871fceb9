"""The jobs that bench/run times.

A command is for the shell, and runs in an empty folder where standard output goes to a file named
stdout. Its fields are the files of inputs.FILES and the numbers of cells.numbers_for. What is
compared is named as in digests.py.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Peer:
    name: str
    command: str
    # What must agree with bamsift's output, if not all of the job's checks.
    checks: tuple[str, ...] | None = None
    # A lower bound, such as a plain copy, that does not do the job and so is not ranked.
    yardstick: bool = False
    only_bam: bool = False
    only_files: bool = False


@dataclass(frozen=True)
class Job:
    name: str
    command: str
    peers: tuple[Peer, ...] = ()
    # Without a peer, the devices must agree with each other.
    checks: tuple[str, ...] = ("bam:out.bam",)
    # Another job, to which this one adds a feature whose cost is wanted.
    baseline: str | None = None
    # For jobs of a few milliseconds: take the median of this many runs.
    median_of: int | None = None
    # Whether peers may be timed on fewer reads: not if they are quick, or do not scale evenly.
    sliceable: bool = True


def samtools(command: str) -> Peer:
    return Peer("samtools", f"samtools {command}")


def sambamba(command: str, *checks: str) -> Peer:
    name, rest = command.split(" ", 1)
    return Peer("sambamba", f"sambamba -q {name} -t {{threads}} {rest}", checks, only_bam=True)


def drop_in(name: str, command: str, check: str | None, *others: Peer) -> Job:
    """A job for which samtools takes the same arguments."""
    return Job(name, f"bamsift {command}", (samtools(command), *others), (check,) if check else ())


def quick(job: Job) -> Job:
    return replace(job, sliceable=False)


def instant(job: Job) -> Job:
    return replace(job, median_of=21, sliceable=False)


BAM, TEXT = "bam:out.bam", "text:stdout"
RECORDS, UNORDERED = "records:out.bam", "record-bytes:out.bam"

RABBITBAM = Peer(
    "rabbitbam",
    "rabbitbam benchmark_count -w {threads} -i {sorted}",
    only_bam=True,
    only_files=True,
)

READING = [
    quick(
        drop_in(
            "count",
            "view -@{extra} -c {sorted}",
            "number:stdout",
            sambamba("view -c {sorted}", "number:stdout"),
            RABBITBAM,
        )
    ),
    quick(
        drop_in(
            "flagstat",
            "flagstat -@{extra} {sorted}",
            TEXT,
            sambamba("flagstat {sorted}", "flagstat:stdout"),
        )
    ),
    quick(
        drop_in(
            "index",
            "index -@{extra} -o out.bai {sorted}",
            "text:out.bai",
            sambamba("index {sorted} out.bai"),
        )
    ),
    instant(drop_in("idxstats", "idxstats {indexed}", TEXT)),
    drop_in("idxstats-scan", "idxstats -@{extra} {sorted}", TEXT),
    # Default threads on both sides: starting a pool that it does not need would slow samtools.
    instant(drop_in("start-up", "flagstat {small}", TEXT)),
    instant(drop_in("view-region", "view {indexed} chr1:10000-11000", TEXT)),
    drop_in("view-contig", "view -@{extra} -u -o out.bam {indexed} chr1", BAM),
    drop_in("view-e", "view -@{extra} -c -e '[NM]<=2' {sorted}", TEXT),
]


def three_ways(
    name: str, command: str, check: str, same_bytes: str, rival: str | None
) -> list[Job]:
    """Uncompressed output that is discarded, written to a file, and written to a pipe."""
    jobs = []
    for way, ending in (("null", "> /dev/null"), ("file", ""), ("pipe", "| cat > /dev/null")):
        others = [sambamba(f"{rival} {ending}")] if rival else []
        if way != "null":
            copy = f"dd bs=1M if={same_bytes} {ending}"
            others.append(Peer("copy", copy, (), yardstick=True, only_files=True))
        job = drop_in(f"{name}-{way}", f"{command} {ending}", None if ending else check, *others)
        jobs.append(quick(job))
    return jobs


CONVERTING = [
    *three_ways(
        "view-u",
        "view -@{extra} -u {sorted}",
        "bam:stdout",
        "{uncompressed}",
        "view -f bam -l 0 {sorted}",
    ),
    *three_ways("view-sam", "view -@{extra} {sorted}", TEXT, "{sam}", "view {sorted}"),
    *three_ways("sam-to-u", "view -@{extra} -u {sam}", "bam:stdout", "{uncompressed}", None),
    drop_in("sam-to-bam", "view -@{extra} -b -o out.bam {sam}", BAM),
    drop_in(
        "view-b",
        "view -@{extra} -b -o out.bam {sorted}",
        BAM,
        sambamba("view -f bam -o out.bam {sorted}", RECORDS),
    ),
    drop_in(
        "view-l1",
        "view -@{extra} -1 -o out.bam {sorted}",
        BAM,
        sambamba("view -f bam -l 1 -o out.bam {sorted}", RECORDS),
    ),
    drop_in("cram-in", "view -@{extra} -u -T {reference} -o out.bam {cram}", BAM),
    drop_in("cram-out", "view -@{extra} -C -T {reference} -o out.cram {sorted}", "cram:out.cram"),
]

FILTER = "bamsift filter -@{extra} -o out.bam"
SAMBAMBA_RULES = (
    "-F 'mapping_quality >= 30 and not"
    " (unmapped or secondary_alignment or failed_quality_control or duplicate)'"
)

FILTERING = [
    *(
        Job(
            f"filter{level}",
            f"{FILTER} -q30 -F1796 {level} {{sorted}}",
            (
                samtools(f"view -@{{extra}} -q30 -F1796 {level or '-b'} -o out.bam {{sorted}}"),
                sambamba(
                    f"view -f bam {its_level} {SAMBAMBA_RULES} -o out.bam {{sorted}}", RECORDS
                ),
            ),
        )
        for level, its_level in (("", ""), ("-u", "-l 0"))
    ),
    Job("pairs", FILTER + " -q30 -F1796 --pairs both {sorted}", baseline="filter"),
    Job("pairs-u", FILTER + " -q30 -F1796 --pairs both -u {sorted}", baseline="filter-u"),
    Job(
        "chip",
        FILTER + " -f 2 -F 0xf0c -q 30 --max-insert 2000 --max-errors 4 --pairs both"
        " --write-index {sorted}",
        (
            samtools(
                "view -@{extra} -u -f 2 -F 0xf0c -q 30 -e '[NM]<=4&&tlen<=2000&&tlen>=-2000'"
                " {sorted} | samtools sort -@{extra} -n -u | samtools fixmate -u - -"
                " | samtools view -u -f 2 | samtools sort -@{extra} --write-index -o out.bam"
            ),
        ),
        ("flags:out.bam",),
    ),
    Job(
        "merge",
        FILTER + " {sorted} {twin}",
        (samtools("merge -@{extra} -c -p out.bam {sorted} {twin}"),),
        ("flags:out.bam",),
    ),
    drop_in("calmd", "calmd -@{extra} -b {sorted} {reference}", "bam:stdout"),
    drop_in("calmd-u", "calmd -@{extra} -u {sorted} {reference}", "bam:stdout"),
    Job("rescore", "bamsift rescore -@{extra} --reference {reference} -o out.bam {sorted}"),
    Job("traceback-u", FILTER + " --reference {reference} --rescore --traceback -u {sorted}"),
]


def sort(name: str, own: str, its_own: str, reads: str = "{unsorted}") -> Job:
    rival = sambamba(f"sort --tmpdir . {its_own} -o out.bam {reads}", UNORDERED)
    return drop_in(name, f"sort -@{{extra}} {own} -o out.bam {reads}", BAM, rival)


MARK = "samtools fixmate -@{extra} -m -u {unsorted} - | samtools sort -@{extra} -u"
MARK += " | samtools markdup -@{extra} -c"
DUPLICATES = "duplicates:out.bam"

SORTING = [
    sort("sort", "", ""),
    sort("sort-u", "-u", "-l 0"),
    sort("sort-l1", "-l 1", "-l 1"),
    sort("sort-n", "-n", "-N", "{sorted}"),
    Job(
        "sort-capped",
        FILTER + " --sort coordinate --memory {cap}M --gpu-memory {cap}M {unsorted}",
        (
            samtools("sort -@{extra} -m {cap_per_thread}M -o out.bam {unsorted}"),
            sambamba("sort --tmpdir . -m {cap}M -o out.bam {unsorted}", UNORDERED),
        ),
        sliceable=False,
    ),
    *(
        Job(
            f"markdup{level}",
            f"{FILTER} --mark-duplicates --sort coordinate {level} {{unsorted}}",
            (Peer("samtools", f"{MARK} {level} - out.bam"),),
            (DUPLICATES,),
        )
        for level in ("", "-u")
    ),
    Job(
        "markdup-sorted",
        FILTER + " --mark-duplicates {sorted}",
        (replace(sambamba("markdup --tmpdir . {sorted} out.bam", UNORDERED), only_files=True),),
    ),
    Job("markdup-spread", FILTER + " --mark-duplicates -u {spread}"),
    Job("markdup-piled", FILTER + " --mark-duplicates -u {piled}", baseline="markdup-spread"),
]

QC = "bamsift qc -@{extra} -o out"


def depth(name: str, own: str, regions: str, baseline: str) -> Job:
    command = f"mosdepth -t {{extra}} -n -b {regions} out {{indexed}}"
    peer = Peer("mosdepth", command, only_bam=True, only_files=True)
    return Job(
        name, f"{QC} {own} {regions} {{indexed}}", (peer,), ("depths:out.depth.tsv",), baseline
    )


# On sorted input, because samtools stops counting MPC at the first record out of order.
REPORTING = [
    drop_in("stats", "stats -@{extra} {sorted}", "stats:stdout"),
    Job(
        "qc",
        QC + " --reference {reference} {sorted}",
        (samtools("stats -@{extra} -r {reference} {sorted} > out.stats"),),
        ("stats:out.stats",),
    ),
    Job(
        "qc-plain",
        QC + " {sorted}",
        (samtools("stats -@{extra} {sorted} > out.stats"),),
        ("stats:out.stats",),
    ),
    depth("qc-targets", "--targets", "{targets}", "qc-plain"),
    depth("qc-windows", "--windows", "500", "qc-plain"),
    Job("qc-sparse", QC + " {sparse}", (), ("stats:out.stats",)),
    Job(
        "qc-big-reference",
        QC + " --reference {big_reference} {sparse}",
        checks=("stats:out.stats",),
        baseline="qc-sparse",
    ),
    # samtools' has no option for threads.
    Job(
        "coverage", "bamsift coverage -@{extra} {sorted}", (samtools("coverage {sorted}"),), (TEXT,)
    ),
    Job(
        "gather",
        "bamsift gather -o out " + " ".join(f"{{shards}}/{i}.json" for i in range(1, 5)),
        checks=("text:out.summary.tsv",),
    ),
]

WHOLE = FILTER + " --reference {reference} -q20 -F2820 --max-errors {errors} --calmd"
WHOLE += " --sort coordinate --write-index --qc out {unsorted}"
# Reads without NM are all dropped by this, and not by bamsift, so such files do not agree.
SELECT = "samtools view -@{extra} -u -q20 -F2820 -e '[NM]<={errors}'"
FINISH = """samtools calmd -@{extra} -b - {reference} > out.bam
samtools index -@{extra} out.bam
samtools flagstat -@{extra} out.bam > out.flagstat &
samtools idxstats out.bam > out.idxstats &
samtools coverage out.bam > out.coverage.tsv &
samtools stats -@{extra} -r {reference} out.bam > out.stats
wait"""
REPORTS = ("stats:out.stats", "text:out.flagstat", "text:out.idxstats", "text:out.coverage.tsv")

PIPELINES = [
    Job(
        "whole",
        WHOLE,
        (Peer("samtools", f"{SELECT} {{unsorted}} | samtools sort -@{{extra}} -u | {FINISH}"),),
        (BAM, *REPORTS),
    ),
    Job(
        "whole-markdup",
        WHOLE + " --mark-duplicates",
        (Peer("samtools", f"{MARK} -u - - | {SELECT} | {FINISH}"),),
        ("text:out.flagstat", "text:out.idxstats"),
        baseline="whole",
    ),
    Job("whole-pairs", WHOLE + " --pairs both", (), (BAM, *REPORTS), baseline="whole"),
    Job(
        "every-stage-u",
        FILTER + " --reference {reference} -q 20 -F 0x904 --max-edits 10% --min-identity 0.85"
        " --tag-errors --rescore --sort coordinate --write-index --qc out -u {unsorted}",
        checks=(BAM, "text:out.flagstat", "text:out.summary.tsv"),
    ),
]

COUNTS = ("counts:out.summary.tsv",)
# Without trimming, or filters that bamsift does not share.
FASTP = "fastp -w {threads} -A -G -Q -j out.summary.tsv -h /dev/null -i"


def fastq_qc(name: str, reads: str, *others: Peer) -> Job:
    seqkit = Peer("seqkit", f"seqkit stats -a -T -j {{threads}} {reads} > out.summary.tsv")
    fastp = Peer("fastp", f"{FASTP} {reads}", only_files=True)
    return Job(name, f"{QC} {reads}", (seqkit, fastp, *others), COUNTS)


FASTQ = [
    fastq_qc("fq-qc", "{fastq}"),
    fastq_qc("fq-qc-bgzf", "{bgzf}"),
    fastq_qc("fq-qc-gzip", "{gzip}", Peer("igzip", "igzip -t {gzip}", (), yardstick=True)),
    Job(
        "fq-filter",
        "bamsift filter -@{extra} --min-length 50 --qc-input out -o out.fq.gz {gzip}",
        (Peer("fastp", FASTP + " {gzip} -l 50 -o out.fq.gz", only_files=True),),
        COUNTS,  # with several threads, fastp writes the reads in another order
    ),
    Job(
        "fq-screen",
        QC + " --screen {screen} --max-edits 5 {screened}",
        (),
        ("text:out.summary.tsv",),
    ),
    Job(
        "fq-from-bam",
        "bamsift filter -@{extra} -o 1.fq.gz --output2 2.fq.gz {unsorted}",
        (samtools("fastq -@{extra} -1 1.fq.gz -2 2.fq.gz {unsorted}"),),
        ("bgzf:1.fq.gz", "bgzf:2.fq.gz"),
    ),
]


def align(name: str, own: str, family: str, gasal: str, *ways: str) -> Job:
    """Which of parasail's functions is quickest depends on the processor."""
    peers = [
        Peer(f"parasail-{way}", f"bamsift-peers parasail {{windows}} {{threads}} {family}_{way}")
        for way in ways
    ]
    pairs = "{window_reads} {window_places}"
    peers.append(Peer("gasal2", f"gasal2 -y local {gasal} -n {{threads}} {pairs}", ()))
    return Job(
        name, f"bamsift align -@{{extra}} {own} {{windows}}", tuple(peers), ("scores:stdout",)
    )


PAIRWISE = [
    Job(
        "snake",
        "bamsift snake -@{extra} -c -E 5 {candidates}",
        (Peer("sneakysnake", "sneakysnake 0 100 100 100 {candidates} {pairs} {threads} 5"),),
        ("number:stdout",),
    ),
    Job(
        "snake-exact",
        "bamsift snake -@{extra} -c -E 5 --exact {candidates}",
        (Peer("edlib", "bamsift-peers edlib {candidates} {threads} 5"),),
        ("number:stdout",),
    ),
    align("align", "", "sw_trace", "-t -p", "striped_16", "scan_16"),
    align("align-score", "--score-only", "sw", "-p", "striped_8", "striped_16", "scan_16"),
    Job("align-long", "bamsift align -@{extra} {long_pair}", (), (TEXT,)),
    Job(
        "mutant",
        "bamsift mutant -@{extra} {problem}",
        (Peer("scalar", "bamsift-peers slide {problem} {threads}", ()),),
        (TEXT,),
    ),
]

JOBS = READING + CONVERTING + FILTERING + SORTING + REPORTING + PIPELINES + FASTQ + PAIRWISE
