ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(DEPENDENCY_CFLAGS)
# Contraction would let the compiler choose where to round, and so change bits.
AM_CFLAGS = -std=c11 -ffp-contract=off -fno-math-errno -pthread \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS = kincc
kincc_SOURCES = src/main.c src/cli/command.c src/cli/command.h src/cli/options.c src/cli/options.h

# Everything but the command line, so that tests can link it.
noinst_LIBRARIES = libkincc.a
libkincc_a_SOURCES =
kernel_archives =
LDADD = libkincc.a $(kernel_archives) $(DEPENDENCY_LIBS) $(OPENCL_LIBS) -ldl -lm
EXTRA_kincc_DEPENDENCIES = $(kernel_archives)

# The Check suites, and programs that tests and benchmarks drive.
unit_suites =
check_PROGRAMS =
noinst_PROGRAMS =

dist_man_MANS =
EXTRA_DIST =
CLEANFILES =
BUILT_SOURCES =

# Each part lists its own sources, commands, man pages and unit tests.
include src/base/local.am
include src/model/local.am
include src/backend/local.am
include src/conditions/local.am
include src/contrast/local.am
include src/daemon/local.am
include src/io/matrix/local.am
include src/io/network/local.am
include src/inspect/local.am
include src/modules/local.am
include src/propagate/local.am
include src/kinc/local.am
include src/run/local.am
include src/simulate/local.am
include src/stats/local.am
include src/steps/local.am
include src/study/local.am
include src/threshold/local.am
include tests/fuzz/local.am
include tests/local.am
include web/local.am
