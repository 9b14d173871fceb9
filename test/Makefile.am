# Included by the top-level Makefile.am. Only `make check` needs parasail, edlib and pytest.

check_PROGRAMS = bamsift-kernels
bamsift_kernels_LDADD = $(ENGINE_LIBS) $(ZLIB_LIBS) -lparasail -ledlib
bamsift_kernels_DEPENDENCIES = $(ENGINE_ARCHIVES)
bamsift_kernels_SOURCES = \
	test/kernels/arrays.c \
	test/kernels/deflate.c \
	test/kernels/edits.c \
	test/kernels/inflate.c \
	test/kernels/kernels.h \
	test/kernels/letters.c \
	test/kernels/main.c \
	test/kernels/offsets.c \
	test/kernels/pairs.c \
	test/kernels/pairs.h \
	test/kernels/records.c \
	test/kernels/samples.c \
	test/kernels/samples.h \
	test/kernels/score.c \
	test/kernels/split.c \
	test/kernels/sweep.c \
	test/kernels/textbook.c \
	test/kernels/textbook.h \
	test/kernels/trial.c \
	test/kernels/trial.h

# bamsift with the CPU standing in for a GPU, so that a GPU's failures can be tested without one.
check_PROGRAMS += bamsift-mock-gpu
bamsift_mock_gpu_SOURCES = test/mock_gpu.c
bamsift_mock_gpu_LDADD = $(bamsift_OBJECTS) $(ENGINE_LIBS)
bamsift_mock_gpu_DEPENDENCIES = $(bamsift_OBJECTS) $(ENGINE_ARCHIVES)

# Needs Clang; .ci/sanitize builds it. Without CRCs, a changed report is not refused at once.
EXTRA_PROGRAMS += bamsift-fuzz
bamsift_fuzz_SOURCES = test/fuzz.c
bamsift_fuzz_LDFLAGS = -fsanitize=fuzzer -Wl,--wrap=libdeflate_crc32
bamsift_fuzz_LDADD = $(filter-out %/main.$(OBJEXT),$(bamsift_OBJECTS)) $(ENGINE_LIBS)
bamsift_fuzz_DEPENDENCIES = $(bamsift_OBJECTS) $(ENGINE_ARCHIVES)
CLEANFILES += $(EXTRA_PROGRAMS)

PYTEST = pytest

check-local: all-am $(check_PROGRAMS)
	cd $(srcdir) && PYTHONDONTWRITEBYTECODE=1 $(PYTEST) --build='$(abs_builddir)' $(PYTEST_FLAGS)

# Patterns, so that no new test is left out of a release.
EXTRA_DIST += $(srcdir)/test/*.py $(srcdir)/test/helpers/*.py test/faults/inject.c \
	test/requirements.txt
