# One Makefile, from a fragment in each folder. Programs and the CUDA module are built side by side.

GPU_MODULE = bamsift-cuda.so

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/src -DGPU_MODULE='"$(GPU_MODULE)"' \
	-DPKGLIBDIR='"$(pkglibdir)"' $(HTS_CFLAGS) $(DEFLATE_CFLAGS) $(ISAL_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
# Tables of options leave their unused fields out.
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wno-missing-field-initializers
if WERROR
AM_CFLAGS += -Werror
endif

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
CLEANFILES =
EXTRA_DIST = LICENSE

include src/Makefile.am
include src/report/page/Makefile.am
include cuda/Makefile.am
include bench/Makefile.am
include test/Makefile.am
include man/Makefile.am
include packaging/Makefile.am

EXTRA_DIST += bootstrap pyproject.toml

# Automake brings config.h up to date for `make all`, but not for `make bamsift`.
$(bamsift_OBJECTS): config.h
