ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(DEPENDENCY_CFLAGS)
# Contraction would let the compiler choose where to round, and so change bits.
AM_CFLAGS = -std=c11 -ffp-contract=off -fno-math-errno -pthread \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS = kincc
kincc_SOURCES =

# Everything but the command line and the server, so that tests can link it.
noinst_LIBRARIES = libkincc.a
libkincc_a_SOURCES =
kernel_archives =
LDADD = libkincc.a $(kernel_archives) $(DEPENDENCY_LIBS) -ldl -lm
EXTRA_kincc_DEPENDENCIES = $(kernel_archives)

dist_man_MANS = \
	man/kincc-chunkrun.1 \
	man/kincc-cond-test.1 \
	man/kincc-contrast.1 \
	man/kincc-convert.1 \
	man/kincc-corrpower.1 \
	man/kincc-diff.1 \
	man/kincc-doctor.1 \
	man/kincc-dump.1 \
	man/kincc-explain.1 \
	man/kincc-extract.1 \
	man/kincc-fdr.1 \
	man/kincc-filter-bias.1 \
	man/kincc-formats.7 \
	man/kincc-info.1 \
	man/kincc-jobs.1 \
	man/kincc-journal.5 \
	man/kincc-kinc.5 \
	man/kincc-merge.1 \
	man/kincc-modules.1 \
	man/kincc-network.1 \
	man/kincc-network.5 \
	man/kincc-powerlaw.1 \
	man/kincc-prepare.1 \
	man/kincc-preserve.1 \
	man/kincc-propagate.1 \
	man/kincc-rank.1 \
	man/kincc-rmt.1 \
	man/kincc-run.1 \
	man/kincc-serve.1 \
	man/kincc-settings.1 \
	man/kincc-similarity.1 \
	man/kincc-simulate.1 \
	man/kincc-spec.7 \
	man/kincc-submit.1 \
	man/kincc-verify.1 \
	man/kincc-view.1 \
	man/kincc.1
EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md bindings data debian docs example packaging scripts tests
CLEANFILES =
BUILT_SOURCES =

completiondir = $(datadir)/bash-completion/completions
completion_DATA = scripts/completion/kincc

# A folder includes only those above it; .ci/layers checks that.
include src/kernels/local.am
include src/core/local.am
include src/serial/local.am
include src/io/local.am
include src/devices/local.am
include src/engine/local.am
include src/analysis/local.am
include src/workflow/local.am
if HAVE_SERVER
include src/server/local.am
endif
include src/cli/local.am
include tests/local.am
include tests/fuzz/local.am
include web/local.am
