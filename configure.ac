AC_PREREQ([2.69])
AC_INIT([kincc], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_CANONICAL_HOST
PKG_PROG_PKG_CONFIG

dnl Even on the link line alone, these turn on flush-to-zero for the whole process.
AS_CASE([" $CC $CPPFLAGS $CFLAGS $LDFLAGS "],
  [*" -ffast-math "* | *" -Ofast "* | *" -funsafe-math-optimizations "* | *" -ffinite-math-only "* | *" -fassociative-math "* | *" -freciprocal-math "* | *" -ffp-contract=fast "* | *" -ffp-contract=on "*],
  [AC_MSG_ERROR([fast-math and contraction flags change results; remove them from CFLAGS and LDFLAGS])])
AC_C_BIGENDIAN([AC_MSG_ERROR([kincc needs a little-endian machine])], [:])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

KC_REQUIRE([HDF5], [hdf5 >= 1.10.7], [libhdf5-dev])
KC_REQUIRE([MPI], [ompi-c], [libopenmpi-dev])
KC_REQUIRE([GSL], [gsl], [libgsl-dev])
KC_REQUIRE([ZLIB], [zlib], [zlib1g-dev])
KC_REQUIRE([DEFLATE], [libdeflate], [libdeflate-dev])
KC_REQUIRE([ZSTD], [libzstd], [libzstd-dev])
KC_REQUIRE([LZF], [liblzf], [liblzf-dev])
KC_REQUIRE([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
KC_REQUIRE([JANSSON], [jansson], [libjansson-dev])
KC_REQUIRE([ARCHIVE], [libarchive], [libarchive-dev])
KC_REQUIRE([EXPAT], [expat], [libexpat1-dev])
KC_REQUIRE([SQLITE], [sqlite3 >= 3.35], [libsqlite3-dev])
KC_REQUIRE([HTTPD], [libmicrohttpd >= 0.9.71], [libmicrohttpd-dev])
KC_REQUIRE([GNUTLS], [gnutls], [libgnutls28-dev])
KC_REQUIRE([CURL], [libcurl], [libcurl4-openssl-dev])
KC_REQUIRE([CAIRO], [cairo], [libcairo2-dev])
KC_REQUIRE([IGRAPH], [igraph >= 0.10 igraph < 0.11], [libigraph-dev])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

backends="serial cpu"
KC_CUDA
KC_OPENCL
AC_DEFINE_UNQUOTED([KC_BUILT_BACKENDS], ["$backends"], [The back ends in this build.])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([back ends: $backends])
AS_IF([test "$have_check" = no],
  [AC_MSG_NOTICE([make check will skip the unit tests: Check is missing (Debian: check)])])
