name: bamsift_filter
description: Select, tag, sort and index alignments, and write every QC report, in one pass
keywords: [bam, filter, statistics, gpu]
tools:
  - bamsift:
      description: QC and filtering of sequencing reads, on the CPU or an NVIDIA GPU
      licence: [MIT]
input:
  - - meta: &meta
        type: map
        description: The sample, such as `[id:'s1']`
    - reads:
        type: file
        description: BAM, SAM or CRAM; several files are read as one
  - - meta2:
        type: map
        description: The reference, such as `[id:'GRCh38']`
    - fasta:
        type: file
        description: The reference that the reads were aligned to, or `[]`
output:
  bam:
    - - meta: *meta
      - ${prefix}.bam:
          type: file
          description: The records kept
  index:
    - - meta: *meta
      - ${prefix}.bam.{csi,bai}:
          type: file
          description: Their index, with --write-index
  html:
    - - meta: *meta
      - ${prefix}.html:
          type: file
          description: The report to look at
  json:
    - - meta: *meta
      - ${prefix}.json:
          type: file
          description: Metrics and histograms
  summary:
    - - meta: *meta
      - ${prefix}.summary.tsv:
          type: file
          description: Metrics
  gates:
    - - meta: *meta
      - ${prefix}.gates.tsv:
          type: file
          description: Verdicts, with --gate
  multiqc:
    - - meta: *meta
      - ${prefix}.{stats,flagstat,idxstats,coverage.tsv,*_mqc.json}:
          type: file
          description: What MultiQC reads
