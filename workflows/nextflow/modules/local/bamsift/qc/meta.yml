name: bamsift_qc
description: Write every QC report on alignments in one pass
keywords: [bam, qc, statistics, gpu]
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
