#include "analysis/conditions/rank.h"

#include "analysis/conditions/bias.h"
#include "analysis/conditions/catalogue.h"
#include "analysis/conditions/rank_sum.h"
#include "analysis/edge_pass/derive.h"
#include "core/stats/elementary.h"
#include "io/text/number.h"
#include "io/text/table.h"

#include <math.h>
#include <string.h>

const char *const kc_unique_names[] = {"none", "label", "class", NULL};

/* What a pass over one test reads, where the network has it. */
enum { READ_Q, READ_P, READ_EFFECT, READ_SHIFT, READS };

typedef struct {
    kc_pass_input *input;
    const kc_rank_options *options;
    kc_catalogue catalogue;
    double most_log10_q;
    bool *is_shared; /* for each edge, if --unique rules its pair out; NULL without that */
    kc_rank_entries entries;
    int32_t test;         /* in hand */
    int32_t reads[READS]; /* its columns, or -1 */
} ranker;

static bool pair_is_shared(const ranker *self, const kc_pass_batch *batch, size_t begin, size_t end)
{
    const kc_test *first = NULL;
    for (int32_t t = 0; t < self->catalogue.count; t++)
        for (size_t i = begin; i < end; i++) {
            const kc_test *test = &self->catalogue.tests[t];
            if (!(kc_pass_read(batch, t)[i] <= self->most_log10_q))
                continue;
            if (first && (self->options->unique == KC_UNIQUE_LABEL ||
                          strcmp(first->feature, test->feature) != 0))
                return true;
            first = test;
        }
    return false;
}

static kc_status mark_shared(void *context, kc_pass_batch *batch, kc_error *error)
{
    const ranker *self = context;
    const kc_edge *edges = batch->edges.items;
    (void)error;
    for (size_t begin = 0, end = 0; begin < batch->edges.count; begin = end) {
        while (end < batch->edges.count && kc_edge_same_pair(&edges[begin], &edges[end]))
            end++;
        memset(self->is_shared + batch->first_row + begin, pair_is_shared(self, batch, begin, end),
               end - begin);
    }
    return KC_OK;
}

static kc_status find_shared(ranker *self, kc_error *error)
{
    int32_t *reads;
    KC_CHECK(KC_ALLOCATE(self->is_shared, self->input->info->edges + 1, error));
    KC_CHECK(KC_ALLOCATE(reads, self->catalogue.count, error));
    for (int32_t t = 0; t < self->catalogue.count; t++)
        reads[t] = self->catalogue.tests[t].columns[KC_TEST_LOG10_Q];
    kc_edge_pass pass = {self, mark_shared, .reads = reads, .read_count = self->catalogue.count};
    kc_status status = kc_pass_scan(self->input, &pass, error);
    free(reads);
    return status;
}

static double value_of(const ranker *self, const kc_pass_batch *batch, int what, size_t edge)
{
    return self->reads[what] < 0 ? NAN : kc_pass_read(batch, what)[edge];
}

static kc_status enter_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    ranker *self = context;
    kc_rank_entries *entries = &self->entries;
    KC_CHECK(kc_memory_reserve(&entries->items, &entries->capacity,
                               entries->count + batch->edges.count + 1, sizeof(kc_rank_entry),
                               error));
    for (size_t i = 0; i < batch->edges.count; i++) {
        int64_t row = batch->first_row + (int64_t)i;
        if ((self->catalogue.count && !(value_of(self, batch, READ_Q, i) <= self->most_log10_q)) ||
            (self->is_shared && self->is_shared[row]))
            continue;
        entries->items[entries->count++] =
            (kc_rank_entry){.row = row,
                            .edge = batch->edges.items[i],
                            .test = self->test,
                            .keys = {[KC_RANK_BY_SCORE] = -fabsf(batch->edges.items[i].r),
                                     [KC_RANK_BY_P] = value_of(self, batch, READ_P, i),
                                     [KC_RANK_BY_EFFECT] = -value_of(self, batch, READ_EFFECT, i),
                                     [KC_RANK_BY_SHIFT] = value_of(self, batch, READ_SHIFT, i)}};
    }
    return KC_OK;
}

static kc_status enter_test(ranker *self, kc_error *error)
{
    int32_t *columns = self->reads;
    columns[READ_Q] = columns[READ_P] = columns[READ_EFFECT] = -1;
    columns[READ_SHIFT] = kc_pass_find_column(self->input, KC_BIAS_SHIFT_COLUMN);
    if (self->catalogue.count) {
        const kc_test *test = &self->catalogue.tests[self->test];
        columns[READ_Q] = test->columns[KC_TEST_LOG10_Q];
        columns[READ_P] = test->columns[KC_TEST_LOG10_P];
        if (!self->options->together) /* an odds ratio and an r-squared have no common scale */
            columns[READ_EFFECT] = test->columns[test->label ? KC_TEST_EFFECT : KC_TEST_R_SQUARED];
    }
    kc_edge_pass pass = {self, .in_order = enter_batch, .reads = columns, .read_count = READS};
    return kc_pass_scan(self->input, &pass, error);
}

static int32_t ranking_count(const ranker *self)
{
    return KC_MAX(1, self->catalogue.count);
}

static kc_status rank_tests(ranker *self, kc_rank_outcome *outcome, kc_error *error)
{
    const kc_rank_options *options = self->options;
    size_t first = 0;
    for (self->test = 0; self->test < ranking_count(self); self->test++) {
        KC_CHECK(enter_test(self, error));
        if (options->together && self->test + 1 < ranking_count(self))
            continue;
        outcome->candidates += (int64_t)(self->entries.count - first);
        KC_CHECK(kc_rank_sums_settle(&self->entries, first, options->weights, options->top_n,
                                     &self->input->info->genes, error));
        first = self->entries.count;
    }
    outcome->ranked = (int64_t)first;
    return KC_OK;
}

static void print_table(const ranker *self, kc_table *table)
{
    const kc_names *genes = &self->input->info->genes;
    kc_table_put(table, "Test_Name\tSource\tTarget\tCluster_Index\tCluster_Size\tSimilarity_Score\t"
                        "p_value\trank\n");
    for (size_t i = 0; i < self->entries.count; i++) {
        const kc_rank_entry *entry = &self->entries.items[i];
        const char *test = self->catalogue.count ? self->catalogue.tests[entry->test].name : "NA";
        KC_TABLE_ROW(table, KC_CELL_TEXT(test),
                     KC_CELL_TEXT(kc_names_get(genes, entry->edge.source)),
                     KC_CELL_TEXT(kc_names_get(genes, entry->edge.target)),
                     KC_CELL_COUNT(kc_edge_index(&entry->edge)), KC_CELL_COUNT(entry->edge.size),
                     KC_CELL_REAL(entry->edge.r), KC_CELL_POWER(entry->keys[KC_RANK_BY_P]),
                     KC_CELL_REAL(entry->rank));
    }
}

static int compare_rows(const void *left, const void *right)
{
    int64_t a = ((const kc_rank_entry *)left)->row, b = ((const kc_rank_entry *)right)->row;
    return (a > b) - (a < b);
}

static kc_status keep_ranked(void *context, kc_pass_batch *batch, kc_error *error)
{
    const ranker *self = context;
    const kc_rank_entry *items = self->entries.items;
    size_t next = 0;
    (void)error;
    for (size_t high = self->entries.count; next < high;) {
        size_t middle = (next + high) / 2;
        if (items[middle].row < batch->first_row)
            next = middle + 1;
        else
            high = middle;
    }
    memset(batch->keep, 0, batch->edges.count);
    for (; next < self->entries.count; next++) {
        size_t edge = (size_t)(items[next].row - batch->first_row);
        if (edge >= batch->edges.count)
            break;
        batch->keep[edge] = true;
        batch->values[edge * (size_t)ranking_count(self) + (size_t)items[next].test] =
            items[next].rank;
    }
    return KC_OK;
}

static char *describe(const kc_rank_options *options, kc_error *error)
{
    const double *weights = options->weights;
    return kc_memory_printf(error,
                            "rank --top-n %lld --max-q %s --score-weight %s --p-weight %s "
                            "--effect-weight %s --shift-weight %s --unique %s%s",
                            (long long)options->top_n, kc_number_brief(options->max_q).text,
                            kc_number_brief(weights[0]).text, kc_number_brief(weights[1]).text,
                            kc_number_brief(weights[2]).text, kc_number_brief(weights[3]).text,
                            kc_unique_names[options->unique],
                            options->together ? " --together" : "");
}

static kc_status write_network(ranker *self, const char *output, kc_network_summary *file,
                               kc_error *error)
{
    kc_status status;
    kc_names columns = {0};
    char *history = describe(self->options, error);
    KC_TRY(history ? KC_OK : KC_FAILED);
    if (self->catalogue.count == 0)
        KC_TRY(kc_names_add(&columns, KC_RANK_COLUMN, strlen(KC_RANK_COLUMN), error));
    for (int32_t t = 0; t < self->catalogue.count; t++)
        KC_TRY(kc_catalogue_name_column(&columns, self->catalogue.tests[t].feature,
                                        self->catalogue.tests[t].label, KC_TEST_RANK, error));
    if (self->entries.count > 0)
        qsort(self->entries.items, self->entries.count, sizeof(kc_rank_entry), compare_rows);
    kc_pass_plan plan = {history, &columns, .pass = {.context = self, .visit = keep_ranked}};
    KC_TRY(kc_pass_derive(self->input, output, &plan, file, error));
cleanup:
    kc_names_free(&columns);
    free(history);
    return status;
}

kc_status kc_rank(kc_pass_input *input, const char *output, const kc_rank_options *options,
                  FILE *table, kc_rank_outcome *outcome, kc_error *error)
{
    kc_status status;
    ranker self = {input, options, .most_log10_q = kc_stats_log(options->max_q) / KC_STATS_LN_10};
    *outcome = (kc_rank_outcome){0};
    KC_TRY(kc_catalogue_read(&self.catalogue, &input->info->extras, error));
    KC_TRY(kc_catalogue_require_q_values(&input->info->history, input->path, error));
    outcome->tests = self.catalogue.count;
    if (options->unique != KC_UNIQUE_NONE && outcome->tests == 0)
        KC_TRY(kc_fail(error, "%s holds no tests for --unique to go by; run kincc cond-test first",
                       input->path));
    if (options->unique != KC_UNIQUE_NONE)
        KC_TRY(find_shared(&self, error));
    KC_TRY(rank_tests(&self, outcome, error));
    if (table)
        print_table(&self, &(kc_table){.stream = table});
    KC_TRY(write_network(&self, output, &outcome->file, error));
cleanup:
    kc_catalogue_free(&self.catalogue);
    free(self.is_shared);
    free(self.entries.items);
    return status;
}
