#include "core/model/gene_table.h"

#include "core/model/gene.h"
#include "core/parallel.h"

#include <stdatomic.h>

/* Tasks are about a huge page each, so that threads do not queue for one page's fault. */
enum { TASK_BYTES = 2 << 20 };

/* A pair can be ruled out only if both genes allow it; with fewer, the products are wasted. */
#define LEAST_SCREENED_SHARE 0.3

/* About how far the screen's bar falls, for each share of the samples that may be gaps. */
#define SWAY_OF_GAPS(params) (kc_measure_of((params)->corrmethod)->is_of_ranks ? 8.0 : 2.0)
#define USUAL_BEST_R 0.6
enum { SAMPLED_GENES = 256 };

typedef struct {
    kc_gene_table *table;
    const kc_matrix *matrix;
    const int32_t *name_ranks;
    int32_t genes_per_task;
    atomic_int screened, complete; /* genes */
} filling;

size_t kc_gene_table_bytes(const kc_matrix *matrix, const kc_params *params,
                           kc_gene_table_kind kind)
{
    return kc_gene_table_plan(params, matrix->genes.count, matrix->samples.count, kind).size;
}

static kc_status fill_genes(void *context, int64_t task, int thread, kc_error *error)
{
    filling *work = context;
    const kc_job *job = &work->table->job;
    int32_t first = (int32_t)task * work->genes_per_task;
    int32_t end = first + KC_MIN(work->genes_per_task, work->table->genes - first);
    int screened = 0, complete = 0;
    uint64_t *scratch;
    KC_CHECK(KC_ALLOCATE(scratch, kc_gene_scratch_units(job), error));
    for (int32_t number = first; number < end; number++) {
        kc_gene *gene = (kc_gene *)kc_gene_table_gene(work->table, number);
        memset(gene, 0, kc_gene_table_record_bytes(work->table));
        gene->number = number;
        gene->name_rank = work->name_ranks[number];
        kc_gene_fill(work->table, gene, kc_matrix_row(work->matrix, number), scratch);
        screened += job->at_levels && kc_levels_fill(job, gene, scratch);
        complete += gene->core == job->samples;
    }
    work->screened += screened;
    work->complete += complete;
    free(scratch);
    (void)thread;
    return KC_OK;
}

/* The canonical order is by name, but as given for the kinc model. */
static kc_status order_samples(kc_gene_table *table, const kc_names *samples, kc_error *error)
{
    int32_t *by_name;
    KC_CHECK(kc_names_sort(samples, &by_name, error));
    for (int32_t place = 0; place < samples->count; place++) {
        int32_t column = table->params.gmm_model == KC_MODEL_KINC ? place : by_name[place];
        ((unsigned short *)kc_gene_table_columns(table))[place] = (unsigned short)column;
        ((unsigned short *)kc_gene_table_places(table))[column] = (unsigned short)place;
    }
    free(by_name);
    return KC_OK;
}

static int compare_counts(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* The more gaps are allowed for, the more genes are screened, and the weaker the screen is for all.
 * This takes the best product of the two over a sample of genes. Only the speed depends on it. */
static int choose_most_gaps(const kc_matrix *matrix, const kc_params *params, double bar)
{
    int gaps[SAMPLED_GENES] = {0}, count = KC_MIN(matrix->genes.count, SAMPLED_GENES), chosen = 0;
    int samples = matrix->samples.count;
    for (int i = 0; i < count; i++) {
        const float *row =
            kc_matrix_row(matrix, (int32_t)((int64_t)i * matrix->genes.count / count));
        for (int s = 0; s < samples; s++)
            gaps[i] += !(row[s] >= params->minexpr && row[s] <= params->maxexpr);
    }
    qsort(gaps, (size_t)count, sizeof *gaps, compare_counts);
    double best = 0;
    for (int i = 0; i < count && gaps[i] <= samples / 4; i++) {
        double strength = bar - SWAY_OF_GAPS(params) * gaps[i] / samples;
        double worth = strength * (i + 1) * (i + 1);
        if (worth > best) {
            best = worth;
            chosen = gaps[i];
        }
    }
    return chosen;
}

static kc_screen_kind choose_screen(const filling *work)
{
    if (work->screened == 0 || work->screened < LEAST_SCREENED_SHARE * work->table->genes)
        return KC_SCREEN_OFF;
    if (work->complete == work->table->genes)
        return KC_SCREEN_COMPLETE;
    return kc_measure_of(work->table->params.corrmethod)->vector ? KC_SCREEN_OFF : KC_SCREEN_MASKED;
}

kc_status kc_gene_table_fill(kc_gene_table *table, const kc_matrix *matrix, const kc_params *params,
                             kc_gene_table_kind kind, int threads, kc_error *error)
{
    kc_status status;
    int32_t genes = matrix->genes.count, *by_name = NULL, *name_ranks = NULL;
    if (matrix->samples.count < 1 || matrix->samples.count > KC_MAX_SAMPLES)
        return kc_params_check_shape(params, 2, matrix->samples.count, error);
    kc_gene_table header = kc_gene_table_plan(params, genes, matrix->samples.count, kind);
    memset(table, 0, header.records_offset);
    *table = header;
    if (table->job.at_levels && params->preout)
        table->job.most_gaps = choose_most_gaps(
            matrix, params,
            fmax(params->mincorr, kind == KC_GENE_TABLE_FOR_BEST ? USUAL_BEST_R : 0));
    KC_TRY(order_samples(table, &matrix->samples, error));
    KC_TRY(kc_names_sort(&matrix->genes, &by_name, error));
    KC_TRY(KC_ALLOCATE(name_ranks, genes, error));
    for (int32_t rank = 0; rank < genes; rank++)
        name_ranks[by_name[rank]] = rank;

    filling work = {.table = table, .matrix = matrix, .name_ranks = name_ranks};
    work.genes_per_task = (int32_t)KC_DIVIDE_UP(TASK_BYTES, kc_gene_table_record_bytes(table));
    KC_TRY(kc_parallel_for(threads, KC_DIVIDE_UP((int64_t)genes, work.genes_per_task), fill_genes,
                           &work, error));
    table->screen = choose_screen(&work);
cleanup:
    free(by_name);
    free(name_ranks);
    return status;
}

kc_status kc_gene_table_create(kc_gene_table **table, const kc_matrix *matrix,
                               const kc_params *params, kc_gene_table_kind kind, int threads,
                               kc_error *error)
{
    *table = kc_memory_aligned(kc_gene_table_bytes(matrix, params, kind), 1, error);
    if (!*table)
        return KC_FAILED;
    kc_status status = kc_gene_table_fill(*table, matrix, params, kind, threads, error);
    if (status != KC_OK) {
        free(*table);
        *table = NULL;
    }
    return status;
}

size_t kc_gene_table_size(const kc_gene_table *table)
{
    return table->size;
}

int32_t kc_gene_table_samples(const kc_gene_table *table)
{
    return table->job.samples;
}

const kc_params *kc_gene_table_params(const kc_gene_table *table)
{
    return &table->params;
}
