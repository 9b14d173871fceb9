# Included by the top-level Makefile.am.

bin_PROGRAMS += bamsift
bamsift_LDADD = $(ENGINE_LIBS)
bamsift_DEPENDENCIES = $(ENGINE_ARCHIVES)
bamsift_SOURCES = \
	src/cli/calmd.c \
	src/cli/common.c \
	src/cli/common.h \
	src/cli/coverage.c \
	src/cli/filter.c \
	src/cli/flagstat.c \
	src/cli/idxstats.c \
	src/cli/index.c \
	src/cli/main.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/own_rules.c \
	src/cli/progress.c \
	src/cli/progress.h \
	src/cli/qc.c \
	src/cli/reports.c \
	src/cli/rules.c \
	src/cli/rules.h \
	src/cli/sort.c \
	src/cli/sort.h \
	src/cli/spelling.c \
	src/cli/spelling.h \
	src/cli/stats.c \
	src/cli/values.c \
	src/cli/values.h \
	src/cli/version.c \
	src/cli/version.h \
	src/cli/view.c

ENGINE_ARCHIVES = libbamsift.a $(KERNEL_ARCHIVES)
ENGINE_LIBS = $(ENGINE_ARCHIVES) libbamsift.a $(HTS_LIBS) $(DEFLATE_LIBS) $(JANSSON_LIBS)
noinst_LIBRARIES += $(ENGINE_ARCHIVES)
libbamsift_a_SOURCES = \
	src/align/banded.h \
	src/align/edits.h \
	src/align/pairs.h \
	src/align/snake.h \
	src/base/error.h \
	src/base/parts.c \
	src/base/parts.h \
	src/base/portable.h \
	src/base/portable_cpu.h \
	src/base/portable_gpu.h \
	src/base/system.c \
	src/base/system.h \
	src/base/team.c \
	src/base/team.h \
	src/census/barcodes.c \
	src/census/census.c \
	src/census/census.h \
	src/census/contigs.c \
	src/census/contigs.h \
	src/census/counter.c \
	src/census/counter.h \
	src/census/depth.c \
	src/census/depth.h \
	src/census/depth_events.h \
	src/census/depth_sweep.c \
	src/census/gc_bins.c \
	src/census/long_cycles.c \
	src/census/long_cycles.h \
	src/census/overlaps.c \
	src/census/placed.h \
	src/census/segments.c \
	src/census/segments.h \
	src/census/shared_bases.c \
	src/census/shared_bases.h \
	src/census/sparse.c \
	src/census/sparse.h \
	src/census/split.c \
	src/census/split.h \
	src/cpu/backend.c \
	src/cpu/codec.c \
	src/cpu/cpu.h \
	src/cpu/queue.h \
	src/cpu/score_lanes.h \
	src/cpu/sort.c \
	src/engine/budget.c \
	src/engine/census.c \
	src/engine/choose.c \
	src/engine/decode.c \
	src/engine/duplicates.c \
	src/engine/emit.c \
	src/engine/encode.c \
	src/engine/engine.c \
	src/engine/engine.h \
	src/engine/genome.c \
	src/engine/heap.c \
	src/engine/heap.h \
	src/engine/indexer.c \
	src/engine/judge.c \
	src/engine/lists.c \
	src/engine/mates.c \
	src/engine/merge.c \
	src/engine/module.c \
	src/engine/module.h \
	src/engine/plan.h \
	src/engine/progress.c \
	src/engine/progress.h \
	src/engine/rejects.c \
	src/engine/replay.c \
	src/engine/route.c \
	src/engine/runs.c \
	src/engine/selection.h \
	src/engine/sorter.c \
	src/engine/status.c \
	src/engine/store.c \
	src/engine/store.h \
	src/engine/surveys.c \
	src/io/composition.c \
	src/io/composition.h \
	src/io/expression.c \
	src/io/expression.h \
	src/io/fasta.c \
	src/io/fasta.h \
	src/io/header_merge.c \
	src/io/header_merge.h \
	src/io/htslib.c \
	src/io/htslib.h \
	src/io/index.c \
	src/io/index.h \
	src/io/lines.c \
	src/io/lines.h \
	src/io/name_list.c \
	src/io/name_list.h \
	src/io/output.c \
	src/io/output.h \
	src/io/reference.c \
	src/io/reference.h \
	src/io/region_list.c \
	src/io/region_list.h \
	src/io/sink.c \
	src/io/sink.h \
	src/io/source.c \
	src/io/source.h \
	src/io/source_blocks.c \
	src/io/source_bytes.c \
	src/io/source_bytes.h \
	src/io/source_reader.c \
	src/io/source_reader.h \
	src/io/source_regions.c \
	src/io/source_sam.c \
	src/io/source_several.c \
	src/io/source_start.c \
	src/io/spill.c \
	src/io/spill.h \
	src/record/bam1.c \
	src/record/bam1.h \
	src/record/bases.h \
	src/record/block.c \
	src/record/block.h \
	src/record/cigar.h \
	src/record/conversions.h \
	src/record/errors.h \
	src/record/md.h \
	src/record/name_set.c \
	src/record/name_set.h \
	src/record/regions.h \
	src/record/sam.h \
	src/record/sam_format.c \
	src/record/sam_parse.c \
	src/record/tags.h \
	src/record/view.h \
	src/record/window.h \
	src/report/contig_tables.c \
	src/report/contig_tables.h \
	src/report/description.c \
	src/report/description.h \
	src/report/findings.c \
	src/report/findings.h \
	src/report/flagstat.c \
	src/report/flagstat.h \
	src/report/gates.c \
	src/report/gates.h \
	src/report/headlines.c \
	src/report/headlines.h \
	src/report/histograms.c \
	src/report/histograms.h \
	src/report/libraries.c \
	src/report/libraries.h \
	src/report/metrics.c \
	src/report/metrics.h \
	src/report/multiqc.c \
	src/report/multiqc.h \
	src/report/page.c \
	src/report/page.h \
	src/report/region_depth.c \
	src/report/region_depth.h \
	src/report/reports.c \
	src/report/reports.h \
	src/report/stats.c \
	src/report/stats.h \
	src/report/stats_cycles.c \
	src/report/stats_genome.c \
	src/report/stats_numbers.c \
	src/report/stats_sections.h \
	src/report/verdicts.c \
	src/report/verdicts.h \
	src/stage/backend.h \
	src/stage/calmd.h \
	src/stage/census.h \
	src/stage/census_depth.h \
	src/stage/census_metrics.h \
	src/stage/census_stats.h \
	src/stage/census_tags.h \
	src/stage/census_work.h \
	src/stage/check.h \
	src/stage/cycle_events.h \
	src/stage/device.c \
	src/stage/device.h \
	src/stage/duplicates.h \
	src/stage/emit.h \
	src/stage/field_rules.h \
	src/stage/gpu_facts.h \
	src/stage/items.h \
	src/stage/joining.h \
	src/stage/mates.h \
	src/stage/max_edits.h \
	src/stage/measure.h \
	src/stage/order.h \
	src/stage/passes.h \
	src/stage/rescore.h \
	src/stage/rules.h \
	src/stage/sort_keys.h \
	src/stage/tally.h \
	src/stage/templates.h \
	src/stage/work.h

# Built once for each instruction set; the program chooses among them when it runs.
KERNEL_SOURCES = src/cpu/kernels.c src/cpu/scan.c src/cpu/score.c
KERNEL_CFLAGS = $(AM_CFLAGS) -fwrapv -ftree-vectorize -fvect-cost-model=dynamic
KERNEL_ARCHIVES = libbaseline.a
libbaseline_a_SOURCES = $(KERNEL_SOURCES)
libbaseline_a_CFLAGS = $(KERNEL_CFLAGS) -DVARIANT=baseline
if X86_64
KERNEL_ARCHIVES += libavx2.a libavx512.a
libavx2_a_SOURCES = $(KERNEL_SOURCES)
libavx2_a_CFLAGS = $(KERNEL_CFLAGS) -DVARIANT=avx2 -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt
libavx512_a_SOURCES = $(KERNEL_SOURCES)
libavx512_a_CFLAGS = $(KERNEL_CFLAGS) -DVARIANT=avx512 -mavx512bw -mavx512vl -mbmi -mbmi2 -mlzcnt -mpopcnt
endif
