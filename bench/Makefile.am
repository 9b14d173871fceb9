# Included by the top-level Makefile.am.

noinst_PROGRAMS += bench/bamsift-simulate
bench_bamsift_simulate_SOURCES = \
	bench/simulate/allocate.h \
	bench/simulate/bam.c \
	bench/simulate/bam.h \
	bench/simulate/blocks.c \
	bench/simulate/blocks.h \
	bench/simulate/chunk.c \
	bench/simulate/chunk.h \
	bench/simulate/files.h \
	bench/simulate/fragment.c \
	bench/simulate/fragment.h \
	bench/simulate/genome.c \
	bench/simulate/genome.h \
	bench/simulate/main.c \
	bench/simulate/options.c \
	bench/simulate/options.h \
	bench/simulate/profile.c \
	bench/simulate/profile.h \
	bench/simulate/qualities.c \
	bench/simulate/qualities.h \
	bench/simulate/random.h \
	bench/simulate/read.c \
	bench/simulate/read.h \
	bench/simulate/shuffle.h \
	bench/simulate/simulation.h \
	bench/simulate/text.h \
	bench/simulate/writer.c \
	bench/simulate/writer.h
bench_bamsift_simulate_CFLAGS = $(AM_CFLAGS)
bench_bamsift_simulate_LDADD = $(HTS_LIBS) $(DEFLATE_LIBS) -lpthread -lm

noinst_PROGRAMS += bench/bamsift-repeat
bench_bamsift_repeat_SOURCES = bench/repeat.c
bench_bamsift_repeat_LDADD = $(HTS_LIBS)

# Needs parasail and edlib, so it is built only by name.
EXTRA_PROGRAMS = bench/bamsift-peers
bench_bamsift_peers_SOURCES = bench/peers.c
bench_bamsift_peers_LDADD = -lparasail -ledlib -lpthread

EXTRA_DIST += bench/run bench/cells.py bench/digests.py bench/fastq.py bench/inputs.py \
	bench/jobs.py bench/processes.py bench/sequences.py bench/settings.py bench/tables.py
