# Included by the top-level Makefile.am.

dist_man_MANS = \
	man/bamsift-align.1 \
	man/bamsift-calmd.1 \
	man/bamsift-coverage.1 \
	man/bamsift-fastq.7 \
	man/bamsift-filter.1 \
	man/bamsift-flagstat.1 \
	man/bamsift-gather.1 \
	man/bamsift-idxstats.1 \
	man/bamsift-index.1 \
	man/bamsift-mutant.1 \
	man/bamsift-qc.1 \
	man/bamsift-rescore.1 \
	man/bamsift-snake.1 \
	man/bamsift-sort.1 \
	man/bamsift-stats.1 \
	man/bamsift-view.1 \
	man/bamsift.1
