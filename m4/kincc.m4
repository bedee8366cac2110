dnl KC_REQUIRE(PREFIX, pkg-config module, Debian package)
dnl Adds a library's flags to DEPENDENCY_CFLAGS and DEPENDENCY_LIBS, or stops and names its package.
AC_DEFUN([KC_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [], [AC_MSG_ERROR([$2 is missing; on Debian, install $3])])
  dnl As system headers, so that our warnings do not apply to them.
  DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $(echo " $[]$1_CFLAGS" | sed 's/ -I/ -isystem /g')"
  DEPENDENCY_LIBS="$DEPENDENCY_LIBS $[]$1_LIBS"
  AC_SUBST([DEPENDENCY_CFLAGS])
  AC_SUBST([DEPENDENCY_LIBS])
])

dnl Sets cuda_include to the folder in which nvcc finds cuda.h, or to nothing if nvcc fails. Its own
dnl path does not tell: it may be a wrapper, and toolkits differ in layout.
AC_DEFUN([KC_CUDA_INCLUDE], [
  AC_MSG_CHECKING([where nvcc finds cuda.h])
  echo '@%:@include <cuda.h>' >conftest.cu
  cuda_include=
  AS_IF([$NVCC $NVCCFLAGS -E conftest.cu >conftest.ii 2>&AS_MESSAGE_LOG_FD],
    [cuda_include=$(sed -n 's|^@%:@ 1 "\(.*\)/cuda\.h".*|\1|p' conftest.ii | sed -n 1p)])
  rm -f conftest.cu conftest.ii
  AC_MSG_RESULT([${cuda_include:-nowhere}])
])

AC_DEFUN([KC_CUDA], [
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [build the CUDA back end (default: if nvcc is found)])], [], [with_cuda=check])
  AC_ARG_VAR([CUDA_ARCHS], [GPU generations to compile for (default: "75 80 90"); the last
    also goes in as PTX, for newer cards])
  AC_ARG_VAR([NVCCFLAGS], [more flags for nvcc, such as -ccbin gcc-11])
  : "${CUDA_ARCHS:=75 80 90}"
  AS_CASE([$with_cuda],
    [no], [NVCC=],
    [yes | check], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])
  AS_IF([test -n "$NVCC"], [
    KC_CUDA_INCLUDE
    AS_IF([test -z "$cuda_include"], [
      cuda_fault="$NVCC cannot compile a file that includes cuda.h (config.log says why)"
      AS_IF([test "$with_cuda" != check], [AC_MSG_ERROR([$cuda_fault])])
      AC_MSG_WARN([$cuda_fault, so there will be no CUDA back end])
      NVCC=
    ])
  ])
  AS_IF([test -n "$NVCC"], [
    for arch in $CUDA_ARCHS; do
      CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$arch,code=sm_$arch"
    done
    CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$arch,code=compute_$arch"
    AC_SUBST([CUDA_GENCODE])
    AS_IF([test "$cuda_include" != /usr/include], [CUDA_CFLAGS="-isystem $cuda_include"])
    AC_SUBST([CUDA_CFLAGS])
    AC_DEFINE([KC_HAVE_CUDA], [1], [Whether the CUDA back end is built.])
    AC_DEFINE_UNQUOTED([KC_CUDA_ARCHS], ["$CUDA_ARCHS"], [The GPU generations compiled for.])
    backends="$backends cuda"
  ], [test "$with_cuda" != no && test "$with_cuda" != check],
    [AC_MSG_ERROR([nvcc is missing; install the CUDA toolkit, or give --with-cuda=DIR])])
  AM_CONDITIONAL([HAVE_CUDA], [test -n "$NVCC"])
])

AC_DEFUN([KC_OPENCL], [
  AC_ARG_WITH([opencl], [AS_HELP_STRING([--with-opencl],
    [build the OpenCL back end (default: if the ICD loader is found)])], [], [with_opencl=check])
  have_opencl=no
  AS_IF([test "$with_opencl" != no],
    [PKG_CHECK_MODULES([OPENCL], [OpenCL], [have_opencl=yes], [:])])
  AS_IF([test "$have_opencl" = yes], [
    AC_DEFINE([KC_HAVE_OPENCL], [1], [Whether the OpenCL back end is built.])
    backends="$backends opencl"
  ], [test "$with_opencl" = yes],
    [AC_MSG_ERROR([OpenCL is missing; on Debian, install ocl-icd-opencl-dev])])
  AM_CONDITIONAL([HAVE_OPENCL], [test "$have_opencl" = yes])
])
