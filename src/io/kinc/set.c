#include "io/kinc/set.h"

#include "core/log.h"
#include "core/model/exact.h"
#include "io/kinc/bytes.h"
#include "io/kinc/fileset_check.h"
#include "io/kinc/origin.h"

#include <math.h>

enum { BATCH_BYTES = 2 << 20 };

static kc_kinc_cursor *leader_of(kc_kinc_set *set)
{
    return set->cmx.stream ? &set->in_cmx : &set->in_ccm;
}

static kc_status open_files(kc_kinc_set *set, kc_kinc_paths paths, kc_error *error)
{
    const char *given[] = {paths.emx, paths.ccm, paths.cmx, paths.csm};
    kc_kinc_file *files[] = {&set->emx, &set->ccm, &set->cmx, &set->csm};
    for (kc_kinc_kind kind = KC_KINC_EMX; kind <= KC_KINC_CSM; kind++)
        if (given[kind])
            KC_CHECK(kc_kinc_file_open(files[kind], given[kind], kind, error));
    if (set->ccm.shape.samples > KC_MAX_SAMPLES)
        return kc_fail(error, "%s: too many samples: %d, and the limit is %d", paths.ccm,
                       set->ccm.shape.samples, KC_MAX_SAMPLES);
    return kc_kinc_fileset_check(set, error);
}

kc_status kc_kinc_set_open(kc_kinc_set *set, kc_kinc_paths paths, kc_error *error)
{
    *set =
        (kc_kinc_set){.in_ccm.file = &set->ccm, .in_cmx.file = &set->cmx, .in_csm.file = &set->csm};
    KC_CHECK(open_files(set, paths, error));
    set->genes = paths.emx && kc_kinc_meta_names_are_numbers(&leader_of(set)->file->genes)
                     ? &set->emx.genes
                     : &leader_of(set)->file->genes;
    set->samples = set->ccm.shape.samples;
    if (paths.csm)
        KC_CHECK(kc_kinc_tests_read(&set->tests, &set->csm, error));
    if (paths.emx && paths.ccm)
        KC_CHECK(kc_kinc_file_matrix(&set->emx, &set->matrix, error));

    size_t samples = (size_t)set->samples, results = 2 * (size_t)set->csm.shape.tests;
    set->batch_edges = 1 + BATCH_BYTES / (sizeof(kc_edge) + samples + results * sizeof(double));
    size_t room = KC_MIN(set->batch_edges + KC_MAX_CLUSTERS, (size_t)leader_of(set)->file->records);
    KC_CHECK(KC_ALLOCATE(set->batch.edges, room, error));
    KC_CHECK(KC_ALLOCATE(set->batch.codes, room * samples + 1, error));
    KC_CHECK(KC_ALLOCATE(set->batch.results, room * results, error));
    if (set->matrix.values && !kc_kinc_fileset_knows_matrix(set)) {
        KC_CHECK(kc_kinc_set_rewind(set, 0, 1, error));
        KC_CHECK(kc_kinc_set_next(set, error));
        KC_CHECK(kc_kinc_fileset_probe(set, error));
    }
    return kc_kinc_set_rewind(set, 0, 1, error);
}

static kc_status find_border(const kc_kinc_file *file, int32_t part, int32_t parts,
                             kc_kinc_key *key, kc_error *error)
{
    int64_t row = file->records / parts * part + file->records % parts * part / parts;
    *key = KC_KINC_KEY_START;
    return part == 0 ? KC_OK : kc_kinc_cursor_key_at(file, row, key, error);
}

kc_status kc_kinc_set_rewind(kc_kinc_set *set, int32_t part, int32_t parts, kc_error *error)
{
    kc_kinc_cursor *cursors[] = {&set->in_cmx, &set->in_ccm, &set->in_csm};
    kc_kinc_key first, last;
    KC_CHECK(find_border(leader_of(set)->file, part, parts, &first, error));
    KC_CHECK(find_border(leader_of(set)->file, part + 1, parts, &last, error));
    for (size_t i = 0; i < KC_COUNT_OF(cursors); i++)
        KC_CHECK(kc_kinc_cursor_seek(cursors[i], first, last, error));
    set->untested = 0;
    return KC_OK;
}

static kc_status fail_unmatched(const kc_kinc_set *set, const kc_kinc_cursor *other,
                                kc_kinc_key key, kc_error *error)
{
    kc_error_set(error, "only one has cluster %d of genes %d and %d", key.k + 1, key.x, key.y);
    return kc_kinc_fileset_fail(other->file, &set->cmx, error);
}

/* It may write one byte past the string. */
static kc_status unpack_codes(kc_kinc_set *set, kc_edge *edge, char *restrict codes,
                              kc_error *error)
{
    enum { KNOWN = 1 << 0 | 1 << 1 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 9 };
    const uint8_t *restrict packed = set->in_ccm.payload;
    unsigned seen = 0, size = 0;
    for (int32_t s = 0, samples = set->samples; s < samples; s += 2) {
        unsigned low = packed[s / 2] & 15u, high = s + 1 < samples ? packed[s / 2] >> 4 : 0;
        codes[s] = (char)('0' + low);
        codes[s + 1] = (char)('0' + high);
        seen |= 1u << low | 1u << high;
        size += (low == 1) + (high == 1);
    }
    edge->size = (unsigned short)size;
    if (seen & ~(unsigned)KNOWN)
        return kc_kinc_cursor_fail(&set->in_ccm, "has an unknown sample code", error);
    return KC_OK;
}

/* KINC's import-cmx leaves out the samples of pairs with one cluster. */
static kc_status infer_codes(const kc_kinc_set *set, kc_edge *edge, char *codes, kc_error *error)
{
    if (!set->matrix.values)
        return kc_fail(error,
                       "%s: it has no samples for genes %d and %d, as KINC's import-cmx drops "
                       "those of pairs with one cluster; import the list again with kincc run "
                       "import-cmx, or give --emx where the analytic takes it",
                       set->ccm.path, edge->source, edge->target);
    const float *x = kc_matrix_row(&set->matrix, edge->source);
    const float *y = kc_matrix_row(&set->matrix, edge->target);
    for (int32_t s = 0; s < set->samples; s++) {
        codes[s] = isnan(x[s]) || isnan(y[s]) ? KC_CODE_MISSING : KC_CODE_MEMBER;
        edge->size += codes[s] == KC_CODE_MEMBER;
    }
    return KC_OK;
}

static kc_status join_codes(kc_kinc_set *set, kc_kinc_key key, kc_error *error)
{
    kc_edge *edge = &set->batch.edges[set->batch.count];
    char *codes = kc_kinc_set_codes(set, set->batch.count);
    int order = kc_kinc_key_compare(set->in_ccm.key, key);
    if (order == 0) {
        KC_CHECK(unpack_codes(set, edge, codes, error));
        return kc_kinc_cursor_advance(&set->in_ccm, error);
    }
    if (order < 0 || key.k > 0 || set->ccm.records == set->cmx.records)
        return fail_unmatched(set, &set->in_ccm, order < 0 ? set->in_ccm.key : key, error);
    return infer_codes(set, edge, codes, error);
}

static kc_status join_results(kc_kinc_set *set, kc_kinc_key key, kc_error *error)
{
    kc_kinc_cursor *cursor = &set->in_csm;
    double *results = kc_kinc_set_results(set, set->batch.count);
    int order = kc_kinc_key_compare(cursor->key, key);
    if (order < 0)
        return fail_unmatched(set, cursor, cursor->key, error);
    for (size_t i = 0; i < 2 * (size_t)set->csm.shape.tests; i++)
        results[i] =
            order ? NAN : kc_kinc_get_double(cursor->payload + 8 * i, set->csm.little_floats);
    set->untested += order > 0;
    return order ? KC_OK : kc_kinc_cursor_advance(cursor, error);
}

static kc_status take_edge(kc_kinc_set *set, kc_error *error)
{
    kc_kinc_key key = leader_of(set)->key;
    kc_edge *edge = &set->batch.edges[set->batch.count];
    *edge = (kc_edge){key.x, key.y, .margin = INFINITY, .cluster = (unsigned char)(key.k + 1)};
    for (int32_t back = 0; back <= key.k; back++)
        edge[-back].clusters = edge->cluster;
    if (set->cmx.stream) {
        edge->r = kc_kinc_get_float(set->in_cmx.payload, set->cmx.little_floats);
        if (!(fabsf(edge->r) <= 1))
            return kc_kinc_cursor_fail(&set->in_cmx, "has no correlation from -1 to 1", error);
        KC_CHECK(kc_kinc_cursor_advance(&set->in_cmx, error));
    }
    if (set->ccm.stream)
        KC_CHECK(join_codes(set, key, error));
    return set->csm.stream ? join_results(set, key, error) : KC_OK;
}

kc_status kc_kinc_set_next(kc_kinc_set *set, kc_error *error)
{
    const kc_kinc_cursor *leader = leader_of(set);
    kc_kinc_batch *batch = &set->batch;
    for (batch->count = 0; leader->payload && (batch->count < set->batch_edges || leader->key.k);
         batch->count++)
        KC_CHECK(take_edge(set, error));
    const kc_kinc_cursor *left = set->in_ccm.payload ? &set->in_ccm : &set->in_csm;
    return !leader->payload && left->payload ? fail_unmatched(set, left, left->key, error) : KC_OK;
}

void kc_kinc_set_warn_of_untested(const kc_kinc_set *set)
{
    if (set->untested > 0)
        kc_log_warning("%s has no results for %lld edges, as KINC's cond-test can skip a pair; "
                       "kincc run cond-test tests them all",
                       set->csm.path, (long long)set->untested);
}

kc_status kc_kinc_set_add_inputs(const kc_kinc_set *set, json_t *origin, kc_error *error)
{
    const kc_kinc_file *files[] = {&set->emx, &set->ccm, &set->cmx, &set->csm};
    for (size_t i = 0; i < KC_COUNT_OF(files); i++)
        if (files[i]->stream)
            KC_CHECK(kc_kinc_origin_add_input(origin, files[i]->path, files[i]->system,
                                              files[i]->user, error));
    return KC_OK;
}

void kc_kinc_set_close(kc_kinc_set *set)
{
    kc_kinc_file_close(&set->emx);
    kc_kinc_file_close(&set->ccm);
    kc_kinc_file_close(&set->cmx);
    kc_kinc_file_close(&set->csm);
    kc_matrix_free(&set->matrix);
    kc_kinc_tests_free(&set->tests);
    kc_bytes_free(&set->in_ccm.buffer);
    kc_bytes_free(&set->in_cmx.buffer);
    kc_bytes_free(&set->in_csm.buffer);
    free(set->batch.edges);
    free(set->batch.codes);
    free(set->batch.results);
}
