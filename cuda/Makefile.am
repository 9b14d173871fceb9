# Included by the top-level Makefile.am. Automake knows no CUDA, and refuses pkglib_PROGRAMS.

if WITH_CUDA
moduledir = $(pkglibdir)
module_PROGRAMS = bamsift-cuda.so
bamsift_cuda_so_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
bamsift_cuda_so_LINK = $(NVCC) $(NVCCFLAGS) $(CUDA_ARCH_FLAGS) -shared -o $@
bamsift_cuda_so_SOURCES = \
	cuda/arrays.cu \
	cuda/backend.cu \
	cuda/codec_lanes.cuh \
	cuda/crc.cuh \
	cuda/deflate.cu \
	cuda/deflate.cuh \
	cuda/deflate_codes.cuh \
	cuda/deflate_format.cuh \
	cuda/deflate_huffman.cuh \
	cuda/deflate_pack.cuh \
	cuda/deflate_parse.cuh \
	cuda/deflate_search.cuh \
	cuda/deflate_segments.cuh \
	cuda/deflate_window.cuh \
	cuda/deflate_work.cuh \
	cuda/edits.cu \
	cuda/facts.cu \
	cuda/inflate.cu \
	cuda/inflate.cuh \
	cuda/inflate_bits.cuh \
	cuda/inflate_output.cuh \
	cuda/inflate_symbols.cuh \
	cuda/inflate_tables.cuh \
	cuda/memory.cu \
	cuda/offsets.cu \
	cuda/passes.cu \
	cuda/queue.cuh \
	cuda/refusal.cuh \
	cuda/scan.cu \
	cuda/score.cu \
	cuda/score.cuh \
	cuda/score_banded.cu \
	cuda/score_cells.cuh \
	cuda/score_rows.cuh \
	cuda/score_short.cuh \
	cuda/score_sweep.cu \
	cuda/split.cu \
	src/base/system.c
endif

AM_NVCCFLAGS = -std=c++17 -Xcompiler -Wall,-Wextra,-fPIC,-fvisibility=hidden $(CUDA_ARCH_FLAGS)
if WERROR
AM_NVCCFLAGS += -Werror all-warnings -Xcompiler -Werror
endif

.cu.$(OBJEXT):
	$(AM_V_GEN)$(NVCC) $(DEFAULT_INCLUDES) -I$(top_srcdir)/src $(HTS_CFLAGS) $(AM_NVCCFLAGS) \
		$(NVCCFLAGS) -MMD -MP -MF $@.d -c -o $@ $<

-include $(wildcard cuda/*.d)
CLEANFILES += cuda/*.d
