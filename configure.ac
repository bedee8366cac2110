AC_PREREQ([2.69])
AC_INIT([kincc], [0.2.0])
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

AC_ARG_WITH([server], [AS_HELP_STRING([--without-server], [leave out view, serve, submit and jobs])])
AM_CONDITIONAL([HAVE_SERVER], [test "$with_server" != no])

KC_HDF5
KC_MPI
KC_ICONV
KC_REQUIRE([GSL], [gsl >= 2], [libgsl-dev], [gsl-devel], [gsl])
KC_REQUIRE([ZLIB], [zlib >= 1.2], [zlib1g-dev], [zlib-devel], [zlib])
KC_REQUIRE([DEFLATE], [libdeflate >= 1], [libdeflate-dev], [libdeflate-devel], [libdeflate])
KC_REQUIRE([ZSTD], [libzstd >= 1.4], [libzstd-dev], [libzstd-devel], [zstd])
KC_REQUIRE([LZF], [liblzf >= 3.6], [liblzf-dev], [liblzf-devel], [liblzf])
KC_REQUIRE([XXHASH], [libxxhash >= 0.8], [libxxhash-dev], [xxhash-devel], [xxhash])
KC_REQUIRE([JANSSON], [jansson >= 2.14], [libjansson-dev], [jansson-devel], [jansson])
KC_REQUIRE([ARCHIVE], [libarchive >= 3.2], [libarchive-dev], [libarchive-devel], [libarchive])
KC_REQUIRE([EXPAT], [expat >= 2.1], [libexpat1-dev], [expat-devel], [expat])
AS_IF([test "$with_server" != no], [
  KC_REQUIRE([SQLITE], [sqlite3 >= 3.34], [libsqlite3-dev], [sqlite-devel], [libsqlite], [--without-server])
  KC_REQUIRE([HTTPD], [libmicrohttpd >= 0.9.71], [libmicrohttpd-dev], [libmicrohttpd-devel],
    [libmicrohttpd], [--without-server])
  KC_REQUIRE([GNUTLS], [gnutls >= 3.6], [libgnutls28-dev], [gnutls-devel], [gnutls], [--without-server])
  KC_REQUIRE([CURL], [libcurl >= 7.61], [libcurl4-openssl-dev], [libcurl-devel], [libcurl], [--without-server])
])
KC_REQUIRE([CAIRO], [cairo >= 1.14], [libcairo2-dev], [cairo-devel], [cairo freetype xorg-xorgproto])
KC_REQUIRE([IGRAPH], [igraph >= 0.10 igraph < 2], [libigraph-dev], [igraph-devel], [igraph])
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
  [AC_MSG_NOTICE([make check will skip the unit tests: Check (libcheck) is missing])])
