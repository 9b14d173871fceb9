"""The jobs that bench/run times.

A command runs in an empty folder, and may end with `> FILE`. These fields are filled in:
{threads}; {sorted} and {unsorted}, the same reads in two orders; their {reference}; and {small},
a file of 1,000 reads. {indexed} is {sorted} with an index, and {sam} the same as text. Commands of
samtools may be joined by `|`. Of a file named unordered.bam, only the flagstat is compared,
and of marked.bam only the number of mapped primary duplicates.
{fastq}, {bgzf} and {gzip} are the reads as FASTQ; half of {screened} is from {screen}.
{candidates}, {windows} and {long_pair} are pairs of sequences, and {problem} is one for mutant.
Of counts.summary.tsv, only the numbers of reads and bases are compared.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    name: str
    bamsift: str
    # Without a peer, the devices must agree with each other.
    samtools: str | None
    # The files that must agree. Their suffixes decide how they are compared.
    compared: tuple[str, ...] = ("out.bam",)
    # For jobs of a few milliseconds: take the median of this many runs.
    median_of: int | None = None
    # The program that takes the `samtools` command, if it is another.
    peer: str | None = None


def drop_in(name: str, command: str, output: str, median_of: int | None = None) -> Job:
    """A job for which both programs take the same arguments."""
    command = f"{command} > {output}"
    return Job(name, command, command, (output,), median_of)


def on_sequences(name: str, command: str) -> Job:
    return Job(name, f"{command} -@{{threads}} > out.txt", None, ("out.txt",))


def drop_in_to_file(name: str, command: str, output: str = "out.bam") -> Job:
    """The same, for a command that names its own output."""
    return Job(name, command, command, (output,))


def fastq_qc(name: str, field: str, peer: str, command: str) -> Job:
    own = f"qc -@{{threads}} -o counts {{{field}}}"
    compared = () if peer == "igzip" else ("counts.summary.tsv",)
    return Job(f"fq-qc-{name}", own, command.replace("INPUT", f"{{{field}}}"), compared, peer=peer)


SEQKIT = "stats -a -T -j {threads} INPUT > counts.summary.tsv"
# Without trimming, or filters that bamsift does not share.
FASTP = "-w {threads} -A -G -Q -j counts.summary.tsv -h /dev/null -i"

JOBS = [
    drop_in("flagstat", "flagstat -@{threads} {sorted}", "out.flagstat"),
    Job(
        "filter",
        "filter -@{threads} -q30 -F1796 -o out.bam {sorted}",
        "view -@{threads} -q30 -F1796 -b -o out.bam {sorted}",
    ),
    Job(
        "filter-u",
        "filter -@{threads} -q30 -F1796 -u -o out.bam {sorted}",
        "view -@{threads} -q30 -F1796 -u -o out.bam {sorted}",
    ),
    drop_in("view-u", "view -@{threads} -u {sorted}", "out.bam"),
    drop_in("view-sam", "view -@{threads} {sorted}", "out.sam"),
    drop_in("sam-to-u", "view -@{threads} -u {sam}", "out.bam"),
    drop_in("sam-to-bam", "view -@{threads} -b {sam}", "out.bam"),
    drop_in("view-e", "view -@{threads} -c -e [NM]<=2 {sorted}", "out.txt"),
    drop_in("view-contig", "view -@{threads} -u {indexed} chr1", "out.bam"),
    drop_in("view-region", "view {indexed} chr1:10000-11000", "out.sam", median_of=21),
    Job(
        "chip",
        "filter -@{threads} -f 2 -F 0xf0c -q 30 --max-insert 2000 --max-errors 4 --pairs both"
        " --write-index -o unordered.bam {sorted}",
        "view -@{threads} -u -f 2 -F 0xf0c -q 30 -e [NM]<=4&&tlen<=2000&&tlen>=-2000 {sorted}"
        " | sort -@{threads} -n -u | fixmate -u - - | view -u -f 2"
        " | sort -@{threads} --write-index -o unordered.bam",
        ("unordered.bam",),
    ),
    Job(
        "merge",
        "filter -@{threads} -o unordered.bam {sorted} {sam}",
        "merge -@{threads} -c -p unordered.bam {sorted} {sam}",
        ("unordered.bam",),
    ),
    drop_in_to_file("sort", "sort -@{threads} -o out.bam {unsorted}"),
    drop_in_to_file("sort-u", "sort -@{threads} -u -o out.bam {unsorted}"),
    drop_in_to_file("sort-n", "sort -@{threads} -n -o out.bam {sorted}"),
    Job(
        "sort-spill",
        "sort -@{threads} -m 64M --gpu-memory 1G -o out.bam {unsorted}",
        "sort -@{threads} -m 64M -o out.bam {unsorted}",
    ),
    *(
        Job(
            f"markdup{level}",
            f"filter -@{{threads}} --mark-duplicates --sort coordinate {level} -o marked.bam"
            " {unsorted}",
            "fixmate -@{threads} -m -u {unsorted} - | sort -@{threads} -u"
            f" | markdup -@{{threads}} -c {level} - marked.bam",
            ("marked.bam",),
        )
        for level in ("", "-u")
    ),
    Job("pairs", "filter -@{threads} -q30 -F1796 --pairs both -o out.bam {sorted}", None),
    drop_in_to_file("index", "index -@{threads} -o out.bai {sorted}", "out.bai"),
    Job(
        "pipeline-u",
        "filter -@{threads} --reference {reference} -q 20 -F 0x904 --max-edits 10%"
        " --min-identity 0.85 --tag-errors --rescore --sort coordinate --write-index"
        " --qc out -u -o out.bam {unsorted}",
        None,
        ("out.bam", "out.flagstat", "out.summary.tsv"),
    ),
    # On sorted input, because samtools stops counting MPC at the first record out of order.
    drop_in("stats", "stats -@{threads} {sorted}", "out.stats"),
    Job(
        "qc",
        "qc -@{threads} --reference {reference} -o out {sorted}",
        "stats -@{threads} -r {reference} {sorted} > out.stats",
        ("out.stats",),
    ),
    Job(
        "coverage",
        "coverage -@{threads} {sorted} > out.tsv",
        "coverage {sorted} > out.tsv",  # has no option for threads
        ("out.tsv",),
    ),
    drop_in("calmd", "calmd -@{threads} -b {sorted} {reference}", "out.bam"),
    drop_in("calmd-u", "calmd -@{threads} -u {sorted} {reference}", "out.bam"),
    fastq_qc("plain", "fastq", "seqkit", SEQKIT),
    fastq_qc("bgzf", "bgzf", "seqkit", SEQKIT),
    fastq_qc("gzip", "gzip", "seqkit", SEQKIT),
    fastq_qc("fastp", "gzip", "fastp", FASTP + " INPUT"),
    fastq_qc("igzip", "gzip", "igzip", "-t INPUT"),
    Job(
        "fq-filter",
        "filter -@{threads} --min-length 50 --qc-input counts -o out.fq.gz {gzip}",
        FASTP + " {gzip} -l 50 -o out.fq.gz",
        # With several threads, fastp writes the reads in another order.
        ("counts.summary.tsv",),
        peer="fastp",
    ),
    Job(
        "fq-screen",
        "qc -@{threads} --screen {screen} --max-edits 5 -o out {screened}",
        None,
        ("out.summary.tsv",),
    ),
    Job(
        "fq-from-bam",
        "filter -@{threads} -o 1.fq.gz --output2 2.fq.gz {unsorted}",
        "fastq -@{threads} -1 1.fq.gz -2 2.fq.gz {unsorted}",
        ("1.fq.gz", "2.fq.gz"),
    ),
    Job("rescore", "rescore -@{threads} --reference {reference} -o out.bam {sorted}", None),
    Job(
        "traceback-u",
        "rescore -@{threads} --reference {reference} --traceback -u -o out.bam {sorted}",
        None,
    ),
    on_sequences("snake", "snake -c -E 5 {candidates}"),
    on_sequences("snake-exact", "snake -c -E 5 --exact {candidates}"),
    on_sequences("align", "align {windows}"),
    on_sequences("align-score", "align --score-only {windows}"),
    on_sequences("align-long", "align {long_pair}"),
    on_sequences("mutant", "mutant {problem}"),
    # Default threads on both sides: starting a pool that it does not need would slow samtools.
    drop_in("start-up", "flagstat {small}", "out.flagstat", median_of=21),
]
