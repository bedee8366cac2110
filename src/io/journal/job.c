#include "io/journal/job.h"

#include <string.h>
#include <xxhash.h>

_Static_assert(sizeof(kc_run_job) == 136, "the stored layout has no padding");

static const char magic[8] = {'K', 'I', 'N', 'C', 'C', 'J', 'N', 'L'};

static uint64_t checksum_of(const kc_run_job *job)
{
    return XXH3_64bits(job, offsetof(kc_run_job, checksum));
}

void kc_run_job_matrix_pieces(const kc_matrix *matrix, kc_piece pieces[KC_MATRIX_PIECES])
{
    size_t cells = matrix->values ? (size_t)matrix->genes.count * (size_t)matrix->samples.count : 0;
    pieces[0] = (kc_piece){matrix->values, cells * sizeof(float)};
    pieces[1] = (kc_piece){matrix->genes.text.data, matrix->genes.text.length};
    pieces[2] = (kc_piece){matrix->samples.text.data, matrix->samples.text.length};
}

static void digest_matrix(const kc_matrix *matrix, uint64_t digest[2])
{
    kc_piece pieces[KC_MATRIX_PIECES];
    XXH128_hash_t hashes[KC_MATRIX_PIECES];
    kc_run_job_matrix_pieces(matrix, pieces);
    for (int i = 0; i < KC_MATRIX_PIECES; i++)
        hashes[i] = XXH3_128bits(pieces[i].data, pieces[i].length);
    XXH128_hash_t whole = XXH3_128bits(hashes, sizeof hashes);
    digest[0] = whole.low64;
    digest[1] = whole.high64;
}

kc_run_job kc_run_job_describe(const kc_matrix *matrix, const kc_params *params,
                               kc_selection selection, int32_t part, int32_t parts)
{
    kc_run_job job = {.format_version = (uint32_t)kc_selection_first_format(selection, params),
                      .spec_version = KC_SPEC_VERSION,
                      .genes = matrix->genes.count,
                      .samples = matrix->samples.count,
                      .clusmethod = params->clusmethod,
                      .corrmethod = params->corrmethod,
                      .gmm_model = params->gmm_model,
                      .crit = params->crit,
                      .minsamp = params->minsamp,
                      .minclus = params->minclus,
                      .maxclus = params->maxclus,
                      .preout = params->preout,
                      .postout = params->postout,
                      .gmm_search = (uint16_t)params->gmm_search,
                      .pair_set =
                          selection.rank_by == KC_TOP_BY_SCORE ? KC_PAIRS_BY_GENE : KC_PAIRS_ALL,
                      .rank_by = (uint8_t)selection.rank_by,
                      .sign = (uint8_t)selection.sign,
                      .top_k = selection.top_k,
                      .top_n = selection.top_n,
                      .minexpr = params->minexpr,
                      .maxexpr = params->maxexpr,
                      .mincorr = params->mincorr,
                      .maxcorr = params->maxcorr,
                      .part = part,
                      .parts = parts};
    memcpy(job.magic, magic, sizeof magic);
    digest_matrix(matrix, job.matrix_digest);
    job.checksum = checksum_of(&job);
    return job;
}

void kc_run_job_vary(kc_run_job *job, const void *data, size_t length)
{
    job->format_version = KC_JOURNAL_VERSION;
    job->matrix_digest[0] = XXH3_64bits_withSeed(data, length, job->matrix_digest[0]);
    job->checksum = checksum_of(job);
}

kc_params kc_run_job_params(const kc_run_job *job)
{
    return (kc_params){.clusmethod = job->clusmethod,
                       .corrmethod = job->corrmethod,
                       .gmm_model = job->gmm_model,
                       .gmm_search = job->gmm_search,
                       .crit = job->crit,
                       .minsamp = job->minsamp,
                       .minclus = job->minclus,
                       .maxclus = job->maxclus,
                       .preout = job->preout != 0,
                       .postout = job->postout != 0,
                       .minexpr = job->minexpr,
                       .maxexpr = job->maxexpr,
                       .mincorr = job->mincorr,
                       .maxcorr = job->maxcorr};
}

kc_selection kc_run_job_selection(const kc_run_job *job)
{
    return (kc_selection){job->top_n, job->top_k, job->rank_by, job->sign};
}

kc_status kc_run_job_parse(kc_run_job *job, const void *data, size_t length, kc_error *error)
{
    *job = (kc_run_job){0};
    memcpy(job, data, KC_MIN(length, sizeof *job));
    if (memcmp(job->magic, magic, sizeof magic) != 0)
        return kc_fail(error, "it is not a part or a journal of kincc similarity");
    if (job->format_version > KC_JOURNAL_VERSION)
        return kc_fail(error, "its format is version %u, and this kincc reads up to %d",
                       job->format_version, KC_JOURNAL_VERSION);
    kc_params params = kc_run_job_params(job);
    if (length < sizeof *job || job->checksum != checksum_of(job) || job->format_version == 0 ||
        kc_params_check(&params, error) != KC_OK ||
        kc_params_check_shape(&params, job->genes, job->samples, error) != KC_OK ||
        kc_selection_check(kc_run_job_selection(job), &params, error) != KC_OK || job->parts < 0 ||
        job->parts > KC_MAX_PARTS || job->part < 0 || job->part >= KC_MAX(job->parts, 1))
        return kc_fail(error, "its header is damaged");
    return KC_OK;
}

const char *kc_run_job_difference(const kc_run_job *job, const kc_run_job *other)
{
    size_t options = offsetof(kc_run_job, clusmethod), options_end = offsetof(kc_run_job, part);
    if (job->spec_version != other->spec_version)
        return "made by a kincc with another numeric spec";
    if (job->matrix_digest[0] != other->matrix_digest[0] ||
        job->matrix_digest[1] != other->matrix_digest[1] || job->genes != other->genes ||
        job->samples != other->samples)
        return "made from another matrix";
    if (memcmp((const char *)job + options, (const char *)other + options, options_end - options) !=
        0)
        return "made with other options";
    return job->parts == other->parts ? NULL : "made with another number of chunks";
}

static kc_status parse_names(const kc_bytes *payload, size_t *offset, int32_t count,
                             kc_names *names, kc_error *error)
{
    for (int32_t i = 0; i < count; i++) {
        const unsigned char *name = payload->data + *offset;
        const unsigned char *end = memchr(name, 0, payload->length - *offset);
        if (!end)
            return kc_fail(error, "its matrix lacks names");
        KC_CHECK(kc_names_add(names, (const char *)name, (size_t)(end - name), error));
        *offset += (size_t)(end - name) + 1;
    }
    return KC_OK;
}

kc_status kc_run_job_parse_matrix(const kc_run_job *job, kc_bytes *payload, kc_matrix *matrix,
                                  kc_error *error)
{
    kc_status status;
    uint64_t digest[2];
    size_t offset = (size_t)job->genes * (size_t)job->samples * sizeof(float);
    *matrix = (kc_matrix){.values = (float *)(void *)payload->data};
    KC_TRY(offset < payload->length ? KC_OK : kc_fail(error, "its matrix is cut short"));
    KC_TRY(parse_names(payload, &offset, job->genes, &matrix->genes, error));
    KC_TRY(parse_names(payload, &offset, job->samples, &matrix->samples, error));
    digest_matrix(matrix, digest);
    if (memcmp(digest, job->matrix_digest, sizeof digest) != 0)
        status = kc_fail(error, "its matrix is not the one that was scored");
cleanup:
    *payload = (kc_bytes){0};
    if (status != KC_OK)
        kc_matrix_free(matrix);
    return status;
}
