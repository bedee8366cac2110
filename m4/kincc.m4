dnl KC_MISSING(what, Debian package, Rocky package, conda-forge package, [configure's switch])
AC_DEFUN([KC_MISSING], [AC_MSG_ERROR([$1 is missing. Load its module, or install it:
    Debian, Ubuntu: $2;  Rocky, with EPEL: $3;  conda-forge: $4
m4_ifval([$5], [Or leave it out with $5.
])With no root, scripts/conda-install builds kincc with all that it needs.])])

dnl KC_USE(PREFIX) adds a library's flags to DEPENDENCY_CFLAGS and DEPENDENCY_LIBS.
AC_DEFUN([KC_USE], [
  dnl As system headers, so that our warnings do not apply to them.
  DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $(echo " $[]$1_CFLAGS" | sed 's/ -I/ -isystem /g')"
  DEPENDENCY_LIBS="$DEPENDENCY_LIBS $[]$1_LIBS"
  AC_SUBST([DEPENDENCY_CFLAGS])
  AC_SUBST([DEPENDENCY_LIBS])
])

dnl KC_REQUIRE(PREFIX, pkg-config module and its floor, the rest as for KC_MISSING)
AC_DEFUN([KC_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [], [
    echo "$[]$1_PKG_ERRORS" >&2
    KC_MISSING([$2], [$3], [$4], [$5], [$6])])
  KC_USE([$1])
])

dnl KC_LINKS(PREFIX, what, includes, statements, action if they fail with the library's flags)
AC_DEFUN([KC_LINKS], [
  AC_MSG_CHECKING([whether $2 links])
  kept_cppflags=$CPPFLAGS kept_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $[]$1_CFLAGS" LIBS="$[]$1_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[$3]], [[$4]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])
    $5])
  CPPFLAGS=$kept_cppflags LIBS=$kept_libs
])

dnl An HDF5 that was built with Autotools has no file for pkg-config.
AC_DEFUN([KC_HDF5], [
  PKG_CHECK_MODULES([HDF5], [hdf5], [], [: "${HDF5_LIBS:=-lhdf5}"])
  KC_LINKS([HDF5], [HDF5 1.10.4 or later], [@%:@include <hdf5.h>],
    [_Static_assert(H5_VERSION_GE(1, 10, 4), "too old"); return H5open();],
    [KC_MISSING([hdf5 >= 1.10.4], [libhdf5-dev], [hdf5-devel], [hdf5])])
  KC_USE([HDF5])
])

dnl Where GNU libiconv's header hides the C library's, as in conda, its library is needed too.
AC_DEFUN([KC_ICONV], [
  KC_LINKS([ICONV], [iconv from the C library], [@%:@include <iconv.h>],
    [return iconv_close(iconv_open("", ""));], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -liconv"])
])

dnl The wrapper on the PATH belongs to the mpirun there, whichever MPI that is.
AC_DEFUN([KC_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out runs under mpirun])])
  AC_ARG_VAR([MPICC], [the compiler wrapper of Open MPI or MPICH (default: mpicc)])
  AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, with MPI_LIBS])
  AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, in place of those from MPICC])
  AS_IF([test "$with_mpi" != no], [
    AS_IF([test -z "$MPI_LIBS"], [
      for flag in $(${MPICC:-mpicc} -show 2>&AS_MESSAGE_LOG_FD); do
        AS_CASE([$flag], [-I*], [MPI_CFLAGS="${MPI_CFLAGS:+$MPI_CFLAGS }$flag"],
          [-L* | -l* | -Wl,*], [MPI_LIBS="${MPI_LIBS:+$MPI_LIBS }$flag"])
      done])
    KC_LINKS([MPI], [MPI 3 or later], [@%:@include <mpi.h>],
      [MPI_Comm node; return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);],
      [KC_MISSING([The mpicc of Open MPI >= 4 or MPICH >= 3.4], [libopenmpi-dev],
        [openmpi-devel (then: module load mpi)], [openmpi], [--without-mpi])])
    KC_USE([MPI])
  ])
  AM_CONDITIONAL([HAVE_MPI], [test "$with_mpi" != no])
])

dnl Sets cuda_include to the folder in which nvcc finds cuda.h, or to nothing if nvcc fails. Its own
dnl path does not tell: it may be a wrapper, and toolkits differ in layout.
AC_DEFUN([KC_CUDA_INCLUDE], [
  AC_MSG_CHECKING([where nvcc finds cuda.h])
  cat >conftest.cu <<END
@%:@include <cuda.h>
@%:@if CUDA_VERSION < 11000
@%:@error "kincc needs CUDA 11.0 or later"
@%:@endif
END
  cuda_include=
  AS_IF([$NVCC $NVCCFLAGS -E conftest.cu >conftest.ii 2>&AS_MESSAGE_LOG_FD],
    [cuda_include=$(sed -n 's|^@%:@ 1 "\(.*\)/cuda\.h".*|\1|p' conftest.ii | sed -n 1p)])
  rm -f conftest.cu conftest.ii
  AC_MSG_RESULT([${cuda_include:-nowhere}])
])

dnl Sets cuda_archs and CUDA_GENCODE. A generation that was asked for must be known to nvcc.
AC_DEFUN([KC_CUDA_GENERATIONS], [
  AC_MSG_CHECKING([which GPU generations to compile for])
  : >conftest.cu
  cuda_archs=
  for arch in $(printf '%s\n' ${CUDA_ARCHS:-70 75 80 90 100 120} | sort -n); do
    gencode="-gencode arch=compute_$arch,code=sm_$arch"
    AS_IF([$NVCC $NVCCFLAGS --dryrun -fatbin $gencode conftest.cu >&AS_MESSAGE_LOG_FD 2>&1 &&
           test "$arch" -ge 70],
      [cuda_archs="${cuda_archs:+$cuda_archs }$arch" CUDA_GENCODE="$CUDA_GENCODE $gencode"],
      [test -n "$CUDA_ARCHS"],
      [AC_MSG_ERROR([CUDA_ARCHS: $arch is not a generation from 70 on that $NVCC knows])])
  done
  rm -f conftest.cu
  AS_IF([test -z "$cuda_archs"], [AC_MSG_ERROR([$NVCC compiles for no generation; see config.log])])
  arch=${cuda_archs@%:@@%:@* }
  CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$arch,code=compute_$arch"
  AC_SUBST([CUDA_GENCODE])
  AC_MSG_RESULT([$cuda_archs])
])

AC_DEFUN([KC_CUDA], [
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [build the CUDA back end (default: if nvcc 11.0 or later is found)])], [], [with_cuda=check])
  AC_ARG_VAR([CUDA_ARCHS], [GPU generations to compile for (default: those of
    "70 75 80 90 100 120" that nvcc knows); the newest also goes in as PTX, for newer cards])
  AC_ARG_VAR([NVCCFLAGS], [more flags for nvcc, such as -ccbin gcc-11])
  AS_CASE([$with_cuda],
    [no], [NVCC=],
    [yes | check], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])
  AS_IF([test -n "$NVCC"], [
    KC_CUDA_INCLUDE
    AS_IF([test -z "$cuda_include"], [
      cuda_fault="$NVCC cannot compile a file that includes cuda.h of CUDA >= 11.0 (config.log says why)"
      AS_IF([test "$with_cuda" != check], [AC_MSG_ERROR([$cuda_fault])])
      AC_MSG_WARN([$cuda_fault, so there will be no CUDA back end])
      NVCC=
    ])
  ])
  AS_IF([test -n "$NVCC"], [
    KC_CUDA_GENERATIONS
    AS_IF([test "$cuda_include" != /usr/include], [CUDA_CFLAGS="-isystem $cuda_include"])
    AC_SUBST([CUDA_CFLAGS])
    AC_DEFINE([KC_HAVE_CUDA], [1], [Whether the CUDA back end is built.])
    AC_DEFINE_UNQUOTED([KC_CUDA_ARCHS], ["$cuda_archs"], [The GPU generations compiled for.])
    backends="$backends cuda"
  ], [test "$with_cuda" != no && test "$with_cuda" != check],
    [AC_MSG_ERROR([nvcc is missing; load or install the CUDA toolkit, or give --with-cuda=DIR])])
  AM_CONDITIONAL([HAVE_CUDA], [test -n "$NVCC"])
])

dnl Only the headers: the loader is looked for when it is needed.
AC_DEFUN([KC_OPENCL], [
  AC_ARG_WITH([opencl], [AS_HELP_STRING([--with-opencl],
    [build the OpenCL back end (default: if CL/cl.h is found)])], [], [with_opencl=check])
  AC_ARG_VAR([OPENCL_CFLAGS], [C compiler flags that find CL/cl.h])
  have_opencl=no
  AS_IF([test "$with_opencl" != no], [
    have_opencl=yes
    KC_LINKS([OPENCL], [a program with OpenCL 1.2's headers], [@%:@define CL_TARGET_OPENCL_VERSION 120
@%:@include <CL/cl.h>], [return CL_VERSION_1_2;], [have_opencl=no])])
  AS_IF([test "$have_opencl" = yes], [
    AC_DEFINE([KC_HAVE_OPENCL], [1], [Whether the OpenCL back end is built.])
    backends="$backends opencl"
  ], [test "$with_opencl" = yes],
    [KC_MISSING([CL/cl.h], [opencl-c-headers], [opencl-headers], [opencl-headers], [--without-opencl])])
  AM_CONDITIONAL([HAVE_OPENCL], [test "$have_opencl" = yes])
])
