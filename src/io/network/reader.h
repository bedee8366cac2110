/* Reads a network file, kincc-network(5). Whatever is read is checked first: its checksum, and
 * that every gene number, size and count lies in range. Errors name the file. */
#ifndef KC_IO_NETWORK_READER_H
#define KC_IO_NETWORK_READER_H

#include "core/model/edges.h"
#include "core/model/matrix.h"
#include "core/select/cutoffs.h"
#include "io/network/info.h"

/* Use one from one thread at a time; other threads take clones. */
typedef struct kc_network_reader kc_network_reader;

/* True for a kincc network, and for an HDF5 file too damaged to tell. */
bool kc_network_recognise(const char *path);

/* Reads the options, the names and the genes' offsets; neither the matrix nor any edge. */
kc_status kc_network_reader_open(kc_network_reader **reader, const char *path,
                                 kc_error *error) KC_MUST_USE;

/* Another reader of the same open file. Close it before the original. */
kc_status kc_network_reader_clone(kc_network_reader **clone, const kc_network_reader *reader,
                                  kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_network_reader_close(kc_network_reader *reader);

typedef kc_status (*kc_network_task)(void *context, kc_network_reader *reader, int64_t index,
                                     int thread, kc_error *error);

/* As kc_parallel_for, giving each thread a reader of its own. */
kc_status kc_network_reader_parallel(kc_network_reader *reader, int threads, int64_t count,
                                     kc_network_task task, void *context,
                                     kc_error *error) KC_MUST_USE;

const kc_network_info *kc_network_reader_info(const kc_network_reader *reader);

/* The number of the gene with this name, or -1. */
int32_t kc_network_reader_find_gene(const kc_network_reader *reader, const char *name);

/* The number of edges that touch this gene. Reads nothing. */
int64_t kc_network_reader_degree(const kc_network_reader *reader, int32_t gene);

/* The whole matrix, on `threads` threads (0: every core). Release it with kc_matrix_free. */
kc_status kc_network_reader_matrix(kc_network_reader *reader, int threads, kc_matrix *matrix,
                                   kc_error *error) KC_MUST_USE;

/* As kc_matrix_select_genes, reading only those genes; fastest if their numbers rise. */
kc_status kc_network_reader_submatrix(kc_network_reader *reader, const int32_t *genes,
                                      int32_t count, kc_matrix *subset,
                                      kc_error *error) KC_MUST_USE;

/* The next four replace the contents of `edges`, which may start zeroed, with edges in the file's
 * order and their labels. */

/* A batch of a few MB at most, which starts at `*first_row`. A pair's edges are never split, so the
 * last may be empty. */
kc_status kc_network_reader_batch(kc_network_reader *reader, int64_t number, kc_edges *edges,
                                  int64_t *first_row, kc_error *error) KC_MUST_USE;

/* Rows begin to end - 1. */
kc_status kc_network_reader_rows(kc_network_reader *reader, int64_t begin, int64_t end,
                                 kc_edges *edges, kc_error *error) KC_MUST_USE;

/* The edges of one pair, source > target; often none. */
kc_status kc_network_reader_pair(kc_network_reader *reader, kc_pair pair, kc_edges *edges,
                                 kc_error *error) KC_MUST_USE;

/* The edges whose source is this gene, which lie together. */
kc_status kc_network_reader_own_edges(kc_network_reader *reader, int32_t gene, kc_edges *edges,
                                      kc_error *error) KC_MUST_USE;

/* For work that takes much memory for each edge. Call it between passes; it holds for clones too.
 */
void kc_network_reader_limit_batches(kc_network_reader *reader, int64_t rows);

int64_t kc_network_reader_batch_count(const kc_network_reader *reader);

/* From the index alone: sets the marks of the batches that may hold this gene's own edges, and
 * with `as_target` also its others. */
kc_status kc_network_reader_mark_batches(kc_network_reader *reader, int32_t gene, bool as_target,
                                         bool *marks, kc_error *error) KC_MUST_USE;

/* Rows begin to end - 1 of one of the extra columns. */
kc_status kc_network_reader_extra(kc_network_reader *reader, int32_t extra, int64_t begin,
                                  int64_t end, double *values, kc_error *error) KC_MUST_USE;

/* The row of this pair's first edge, or where it would be. */
kc_status kc_network_reader_locate(kc_network_reader *reader, kc_pair pair, int64_t *row,
                                   kc_error *error) KC_MUST_USE;

/* From the index alone: the source of each edge whose target is `gene`, rising. Free it. */
kc_status kc_network_reader_sources(kc_network_reader *reader, int32_t gene, int32_t **sources,
                                    int64_t *count, kc_error *error) KC_MUST_USE;

/* The boundary of the file's selection, from its own edges: an edge within [mincorr, maxcorr]
 * belongs in the file if and only if kc_cutoffs_admit says so. With no selection by r, all do. */
kc_status kc_network_reader_cutoffs(kc_network_reader *reader, kc_cutoffs **cutoffs,
                                    kc_error *error) KC_MUST_USE;

/* Reads everything: every checksum, the edges' order, the index against the edges, the digest. */
kc_status kc_network_reader_check(kc_network_reader *reader, int threads,
                                  kc_error *error) KC_MUST_USE;

/* Takes seconds at any size. A file of up to 256 MB gets the whole check, and `*whole` is set.
 * Of a larger one it checks a seeded sample of each dataset's chunks and of the index. */
kc_status kc_network_reader_check_quickly(kc_network_reader *reader, int threads, uint64_t seed,
                                          bool *whole, kc_error *error) KC_MUST_USE;

#endif
