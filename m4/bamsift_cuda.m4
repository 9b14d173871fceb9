# BAMSIFT_CUDA
# ------------
# Finds nvcc, unless --without-cuda is given. Sets the conditional and the macro WITH_CUDA, and
# CUDA_ARCH_FLAGS: machine code for each architecture, and PTX for those after the last.
AC_DEFUN([BAMSIFT_CUDA], [
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--without-cuda], [build no CUDA module @<:@default: build it if nvcc is found@:>@])],
  [], [with_cuda=check])
AC_ARG_WITH([cuda-arch],
  [AS_HELP_STRING([--with-cuda-arch=LIST], [GPU architectures to build for @<:@75,80,90@:>@])],
  [], [with_cuda_arch=75,80,90])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
: ${NVCCFLAGS=-O3}

bamsift_cuda=0
AS_IF([test "x$with_cuda" != xno], [
  AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])
  CUDA_ARCH_FLAGS=
  for bamsift_arch in `echo "$with_cuda_arch" | sed 's/sm_//g; s/,/ /g'`; do
    CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$bamsift_arch,code=sm_$bamsift_arch"
  done
  CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$bamsift_arch,code=compute_$bamsift_arch"
  AS_IF([test -n "$NVCC"], [
    AC_MSG_CHECKING([whether $NVCC is from CUDA 12 or later and builds for $with_cuda_arch])
    echo '__global__ void k(unsigned *x) { *x = __vimax3_s16x2(*x, 1, 2); }' >conftest.cu
    AS_IF([$NVCC $NVCCFLAGS $CUDA_ARCH_FLAGS -c conftest.cu >&AS_MESSAGE_LOG_FD 2>&1],
      [bamsift_cuda=1; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    rm -f conftest.cu conftest.o])
  AS_IF([test "$bamsift_cuda$with_cuda" = 0yes],
    [AC_MSG_ERROR([--with-cuda was given, but no nvcc works; see config.log])])])

AC_SUBST([CUDA_ARCH_FLAGS])
AC_DEFINE_UNQUOTED([WITH_CUDA], [$bamsift_cuda], [1 if the CUDA module is built, else 0.])
AS_IF([test $bamsift_cuda = 1], [bamsift_feature="yes, for $with_cuda_arch"], [bamsift_feature=no])
AC_DEFINE_UNQUOTED([CUDA_FEATURE], ["$bamsift_feature"], [What the version command says of CUDA.])
AM_CONDITIONAL([WITH_CUDA], [test $bamsift_cuda = 1])
])
