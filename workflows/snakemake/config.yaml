# The defaults. Override them with --configfile FILE or --config NAME=VALUE.

samples: samples.tsv
# The FASTA that the reads were aligned to. CRAM, --max-edits and --rescore need it.
reference: ""
# Options for `bamsift filter`.
rules: -q 20 -F 0x904
# Such as mapped_fraction>=0.9, on the records written. A failure shows in the reports.
gates: []
results: results

# For each run of `bamsift filter`.
threads: 8
mem_mb: 16000
gpu: 0
