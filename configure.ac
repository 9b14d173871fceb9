AC_PREREQ([2.69])
AC_INIT([bamsift], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: ${CFLAGS=-O2 -g}
AC_PROG_CC
: ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AM_CONDITIONAL([WERROR], [test "x$enable_werror" = xyes])

dnl At -O2, GCC vectorises only the cheapest loops unless told otherwise. Clang needs no telling.
AC_CHECK_DECL([__clang__], [], [AC_SUBST([VECTOR_CFLAGS], [-fvect-cost-model=dynamic])])

PKG_CHECK_MODULES([HTS], [htslib >= 1.16])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([DEFLATE], [libdeflate])
PKG_CHECK_MODULES([ISAL], [libisal])
PKG_CHECK_MODULES([JANSSON], [jansson])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([log10], [m])
BAMSIFT_CUDA

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_IF([test $bamsift_cuda = 1], [AC_MSG_NOTICE([CUDA module: for $with_cuda_arch])],
  [AC_MSG_NOTICE([CUDA module: none; bamsift will run on the CPU only])])
