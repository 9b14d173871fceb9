# Puts SAMPLE.coverage.tsv in the same row as the sample's other reports.
extra_fn_clean_exts: [.coverage.tsv]
