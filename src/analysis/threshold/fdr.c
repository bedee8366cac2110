#include "analysis/threshold/fdr.h"

#include "analysis/edge_pass/derive.h"
#include "analysis/threshold/shuffle.h"
#include "analysis/threshold/t_test_validity.h"
#include "core/allowance.h"
#include "core/log.h"
#include "core/model/table_layout.h"
#include "core/stats/elementary.h"
#include "core/stats/qvalues.h"
#include "core/stats/tails.h"
#include "core/units.h"
#include "io/text/number.h"
#include "io/text/table.h"

#include <inttypes.h>

enum { SORT_MEMORY = 256 << 20, PRINTED_BINS = 100 };
enum { FEWEST_SHUFFLED = 1 << 16, FIRST_SHUFFLED = 1 << 18 };
enum { CHEAP_WITH_MIXTURES = 1 << 22, CHEAP_WITHOUT = 1 << 26 };

/* A q-value is never stated as 0. */
#define LEAST_Q 1e-300
#define USUAL_LEVEL 0.05
/* Shuffling goes on while more of it could add this share to the edges kept. */
#define WORTHWHILE_GAIN 0.02
/* Shuffles are counted down to where the t test expects this many times what the level allows. */
#define BAR_SAFETY 4

const char *const kc_fdr_method_names[] = {"auto", "bh", "shuffle", NULL};

typedef struct {
    const kc_fdr_options *options;
    kc_fdr_outcome *outcome;
    kc_engine *engine;
    kc_journal_folder journals;
    kc_qvalues *family; /* Benjamini-Hochberg */
    double *cell_q;     /* shuffles */
    bool is_of_ranks, is_one_sided;
    int32_t score_column; /* or -1 */
    atomic_llong untested;
} estimate;

/* A pair that was selected for its score is tested for an r of that sign. */
static bool is_candidate(const estimate *self, const kc_pass_batch *batch, size_t i)
{
    const kc_edge *edge = &batch->edges.items[i];
    return (!self->options->only_clusters || kc_edge_has_labels(edge)) &&
           (self->score_column < 0 || edge->r * kc_pass_read(batch, 0)[i] > 0);
}

static void set_log_p(const estimate *self, kc_pass_batch *batch)
{
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        double log_p = kc_tail_correlation(edge->r, edge->size);
        /* Ranks have only n! orders, so two of them are the rarest that chance can give. */
        double least =
            self->is_of_ranks ? KC_STATS_LN_2 - kc_stats_log_gamma(edge->size + 1) : -INFINITY;
        log_p = log_p < least ? least : log_p;
        batch->values[i] = !is_candidate(self, batch, i) ? 0
                           : self->is_one_sided          ? log_p - KC_STATS_LN_2
                                                         : log_p;
    }
}

static kc_status gather(void *context, kc_pass_batch *batch, kc_error *error)
{
    estimate *self = context;
    kc_strata *real = self->outcome->real;
    for (size_t i = 0; i < batch->edges.count; i++)
        if (is_candidate(self, batch, i))
            kc_strata_add(real, kc_strata_cell(real, &batch->edges.items[i]), 1);
    if (!self->family)
        return KC_OK;
    set_log_p(self, batch);
    return kc_qvalues_add(self->family, batch->values, batch->edges.count, 1, error);
}

static kc_status judge(void *context, kc_pass_batch *batch, kc_error *error)
{
    estimate *self = context;
    kc_strata *kept = self->outcome->kept;
    if (self->family) {
        set_log_p(self, batch);
        KC_CHECK(kc_qvalues_look_up(self->family, batch->values, batch->edges.count, 1,
                                    batch->values, error));
    }
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        int32_t cell = kc_strata_cell(kept, edge);
        bool counts = is_candidate(self, batch, i);
        double q = !counts ? 1 : self->family ? kc_stats_exp(batch->values[i]) : self->cell_q[cell];
        batch->values[i] = q = q < LEAST_Q ? LEAST_Q : q;
        batch->keep[i] = (q <= self->options->max_q || self->options->max_q == 1) &&
                         (!self->options->only_clusters || kc_edge_has_labels(edge));
        if (batch->keep[i] && counts)
            kc_strata_add(kept, cell, 1);
        if (isnan(q))
            self->untested++;
    }
    return KC_OK;
}

/* Sets the cells' q-values by this reading, and counts the edges within `level`. */
static kc_status count_within(estimate *self, kc_strata_reading reading, double level,
                              int64_t *count, kc_error *error)
{
    const kc_strata *real = self->outcome->real;
    reading.first_bin = self->outcome->first_bin;
    KC_CHECK(kc_strata_q_values(real, self->outcome->shuffled, reading, self->cell_q, error));
    *count = 0;
    for (int32_t cell = 0; cell < KC_STRATA_CELLS; cell++)
        *count += self->cell_q[cell] <= level ? real->counts[cell] : 0;
    return KC_OK;
}

static int64_t first_draw(int64_t pairs)
{
    return KC_MIN(KC_MAX(pairs, FEWEST_SHUFFLED), FIRST_SHUFFLED);
}

/* Enough for a stratum with one true edge where that is cheap, and otherwise for one with ten. */
static double most_shuffled(double pairs, double level, bool has_mixtures)
{
    double for_one = KC_MIN(pairs / level, has_mixtures ? CHEAP_WITH_MIXTURES : CHEAP_WITHOUT);
    double for_ten = pairs * KC_MIN(KC_MAX(0.1 / level, 1), 20);
    return KC_MAX(KC_MAX(for_one, for_ten), FIRST_SHUFFLED);
}

double kc_fdr_likely_shuffles(int64_t pairs, double max_q)
{
    double most = most_shuffled((double)pairs, max_q < 1 ? max_q : USUAL_LEVEL, true);
    return fmax(sqrt((double)first_draw(pairs) * most), (double)pairs / 2);
}

static kc_status draw(estimate *self, const kc_pass_input *input, int64_t pairs, kc_error *error)
{
    kc_strata *shuffled = self->outcome->shuffled;
    double bar = (double)self->outcome->first_bin / KC_STRATA_BINS;
    kc_task task = {&input->matrix, input->info->params, bar - 10 * KC_BORDERLINE_WIDTH,
                    .histogram = shuffled, .journals = &self->journals};
    KC_CHECK(kc_shuffle_count(self->engine, task, (uint64_t)self->options->seed, pairs, error));
    for (int32_t cell = 0; cell < KC_STRATA_CELLS; cell++) {
        if (shuffled->counts[cell] == 0)
            continue;
        if (self->options->only_clusters && !kc_strata_is_split(cell))
            shuffled->counts[cell] = 0;
        else if (self->is_one_sided)
            shuffled->counts[cell] -= shuffled->negative[cell];
        shuffled->negative[cell] = 0;
    }
    return KC_OK;
}

/* Doubles the shuffled pairs until more could hardly change which edges are kept. */
static kc_status shuffle_enough(estimate *self, kc_pass_input *input, kc_error *error)
{
    const kc_fdr_options *options = self->options;
    kc_strata *shuffled = self->outcome->shuffled;
    int64_t pairs = self->outcome->real->pairs, kept, hoped;
    double level = options->max_q < 1 ? options->max_q : USUAL_LEVEL;
    double most = most_shuffled((double)pairs, level, kc_network_has_mixtures(input->info));
    int64_t target = options->shuffled_pairs ? options->shuffled_pairs : first_draw(pairs);
    for (;;) {
        KC_CHECK(draw(self, input, target, error));
        /* Short of one whole shuffle, the noise in the counts is worth lowering too. */
        kc_strata_reading hopeful = {KC_MIN((double)shuffled->pairs / most, 1),
                                     .deviations = shuffled->pairs < pairs};
        KC_CHECK(count_within(self, hopeful, level, &hoped, error));
        KC_CHECK(count_within(self, (kc_strata_reading){.unseen = 1}, level, &kept, error));
        if ((double)(hoped - kept) <= WORTHWHILE_GAIN * (double)kept)
            return KC_OK;
        if (options->shuffled_pairs) {
            kc_log_warning("with more than %s shuffled pairs, up to %s more edges might pass",
                           kc_units_count(shuffled->pairs).text, kc_units_count(hoped - kept).text);
            return KC_OK;
        }
        target = (int64_t)KC_MIN(2 * (double)shuffled->pairs, ceil(most));
        kc_log_info("fdr: %s edges pass against %s shuffled pairs, and more may; drawing %s",
                    kc_units_count(kept).text, kc_units_count(shuffled->pairs).text,
                    kc_units_count(target).text);
    }
}

/* Few pairs are selected, so an r that chance often reaches cannot pass, and need not be counted.
 */
static int32_t choose_first_bin(const estimate *self, const kc_network_info *info)
{
    const kc_strata *real = self->outcome->real;
    double p = BAR_SAFETY * self->options->max_q * (double)info->edges / (double)real->pairs *
               (1 + self->is_one_sided);
    if (!kc_selection_is_set(info->selection) || kc_network_has_mixtures(info) ||
        !(p > 0 && p < 1) || info->samples.count < 3)
        return 0;
    double bar = kc_tail_critical_correlation(kc_stats_log(p), info->samples.count);
    return bar > info->params.mincorr
               ? (int32_t)(bar * PRINTED_BINS) * (KC_STRATA_BINS / PRINTED_BINS)
               : 0;
}

/* Whether, in some stratum, the edges under the bar might pass after all. */
static bool is_bar_too_high(const estimate *self)
{
    const kc_fdr_outcome *outcome = self->outcome;
    double scale = (double)outcome->real->pairs / (double)outcome->shuffled->pairs;
    for (int32_t first = 0; first < KC_STRATA_CELLS; first += KC_STRATA_BINS)
        if (kc_strata_sum(outcome->real, first, outcome->first_bin) > 0 &&
            (double)(kc_strata_sum(outcome->shuffled, first, KC_STRATA_BINS) + 1) * scale <=
                self->options->max_q * (double)kc_strata_sum(outcome->real, first, KC_STRATA_BINS))
            return true;
    return false;
}

static kc_status shuffle_above_a_bar(estimate *self, kc_pass_input *input, kc_error *error)
{
    kc_fdr_outcome *outcome = self->outcome;
    outcome->first_bin = choose_first_bin(self, input->info);
    KC_CHECK(shuffle_enough(self, input, error));
    if (!is_bar_too_high(self))
        return KC_OK;
    outcome->first_bin = 0;
    free(outcome->shuffled);
    KC_CHECK(kc_strata_create(&outcome->shuffled, input->info->params.minsamp, error));
    return shuffle_enough(self, input, error);
}

static kc_edge_pass pass_of(estimate *self, kc_pass_visit visit)
{
    return (kc_edge_pass){self, visit, .reads = &self->score_column,
                          .read_count = self->score_column >= 0, .value_count = 1};
}

static kc_status find_q_values(estimate *self, kc_pass_input *input, const char *output,
                               kc_error *error)
{
    kc_fdr_outcome *outcome = self->outcome;
    int64_t pairs = outcome->real->pairs = kc_pair_count(input->info->genes.count);
    if (outcome->method == KC_FDR_BH)
        KC_CHECK(kc_qvalues_create(&self->family, kc_allowance_share(SORT_MEMORY), output, error));
    else
        KC_CHECK(KC_ALLOCATE(self->cell_q, KC_STRATA_CELLS, error));
    kc_edge_pass pass = pass_of(self, gather);
    KC_CHECK(kc_pass_scan(input, &pass, error));
    if (self->family)
        KC_CHECK(kc_qvalues_finish(self->family, pairs, error));
    bool needs_shuffles = !self->family && input->info->edges > 0;
    if (!needs_shuffles && (!self->options->wants_comparison || pairs == 0))
        return KC_OK;
    KC_CHECK(kc_journal_folder_open(&self->journals, output, 0, error));
    return needs_shuffles ? shuffle_above_a_bar(self, input, error)
                          : draw(self, input, first_draw(pairs), error);
}

static void describe(const estimate *self, int64_t shuffled_pairs, char *history, size_t room)
{
    const kc_fdr_outcome *outcome = self->outcome;
    size_t length = (size_t)snprintf(history, room, "fdr --max-q %s --method %s",
                                     kc_number_brief(self->options->max_q).text,
                                     kc_fdr_method_names[outcome->method]);
    if (outcome->method == KC_FDR_BH)
        return;
    length +=
        (size_t)snprintf(history + length, room - length, " --seed %" PRId64, self->options->seed);
    if (self->options->shuffled_pairs)
        length += (size_t)snprintf(history + length, room - length, " --shuffled-pairs %" PRId64,
                                   self->options->shuffled_pairs);
    snprintf(history + length, room - length, ": %" PRId64 " shuffled pairs", shuffled_pairs);
}

static kc_status choose_method(const kc_pass_input *input, kc_fdr_outcome *outcome, kc_error *error)
{
    const char *objection = kc_t_test_objection(&input->info->params);
    if (outcome->method == KC_FDR_AUTO && kc_selection_is_set(input->info->selection)) {
        outcome->method = KC_FDR_SHUFFLE;
        return KC_OK;
    }
    outcome->doubt = kc_t_test_doubt(&input->info->params, &input->matrix);
    if (outcome->method == KC_FDR_AUTO)
        outcome->method = outcome->doubt ? KC_FDR_SHUFFLE : KC_FDR_BH;
    if (outcome->method == KC_FDR_BH && objection)
        return kc_fail(error,
                       "%s: --method bh would state false q-values, as %s; leave --method out",
                       input->path, objection);
    if (outcome->method == KC_FDR_BH && outcome->doubt)
        kc_log_warning("the q-values of the t test may be too small, as %s", outcome->doubt);
    return KC_OK;
}

kc_status kc_fdr(kc_pass_input *input, const char *output, const kc_fdr_options *options,
                 kc_engine *engine, kc_fdr_outcome *outcome, kc_error *error)
{
    kc_status status;
    estimate self = {.options = options,
                     .outcome = outcome,
                     .engine = engine,
                     .is_of_ranks = kc_measure_of(input->info->params.corrmethod)->is_of_ranks,
                     .is_one_sided = input->info->selection.rank_by == KC_TOP_BY_SCORE &&
                                     input->info->selection.sign == KC_PARTNERS_POSITIVE,
                     .score_column = kc_pass_find_column(input, KC_SCORE_COLUMN)};
    kc_names columns = {0};
    char history[256];
    *outcome = (kc_fdr_outcome){.method = options->method};
    if (input->info->params.is_joined)
        return kc_fail(
            error,
            "%s joins whole pairs and clusters, each of which has passed its own error rate; "
            "for another rate, run kincc network with --max-q",
            input->path);
    KC_TRY(kc_pass_load_matrix(input, error));
    KC_TRY(choose_method(input, outcome, error));
    KC_TRY(kc_strata_create(&outcome->real, input->info->params.minsamp, error));
    KC_TRY(kc_strata_create(&outcome->kept, input->info->params.minsamp, error));
    KC_TRY(kc_strata_create(&outcome->shuffled, input->info->params.minsamp, error));
    KC_TRY(find_q_values(&self, input, output, error));
    describe(&self, input->info->edges ? outcome->shuffled->pairs : 0, history, sizeof history);
    KC_TRY(kc_names_add(&columns, KC_FDR_COLUMN, sizeof KC_FDR_COLUMN - 1, error));
    kc_pass_plan plan = {.history = history, .columns = &columns, .pass = pass_of(&self, judge)};
    KC_TRY(kc_pass_derive(input, output, &plan, &outcome->file, error));
    outcome->untested = self.untested;
cleanup:
    kc_qvalues_free(self.family);
    free(self.cell_q);
    kc_names_free(&columns);
    return kc_journal_folder_close(&self.journals, status, error);
}

void kc_fdr_print_counts(const kc_fdr_outcome *outcome, FILE *stream)
{
    const int32_t *starts = outcome->real->band_starts, width = KC_STRATA_BINS / PRINTED_BINS;
    double scale = (double)outcome->real->pairs / (double)outcome->shuffled->pairs;
    kc_table table = {.stream = stream};
    kc_table_put(&table, "min_size\tmax_size\tsplit\tmin_r\tedges\tkept\tby_chance\n");
    for (int32_t cell = 0; cell < KC_STRATA_CELLS; cell += width) {
        int32_t stratum = cell / KC_STRATA_BINS;
        int64_t real = kc_strata_sum(outcome->real, cell, width);
        int64_t shuffled = kc_strata_sum(outcome->shuffled, cell, width);
        if (real + shuffled > 0)
            KC_TABLE_ROW(&table, KC_CELL_COUNT(starts[stratum / 2]),
                         KC_CELL_COUNT(starts[stratum / 2 + 1] - 1),
                         KC_CELL_TEXT(stratum % 2 ? "yes" : "no"),
                         KC_CELL_PRINTF("%.2f", (double)(cell % KC_STRATA_BINS) / KC_STRATA_BINS),
                         KC_CELL_COUNT(real),
                         KC_CELL_COUNT(kc_strata_sum(outcome->kept, cell, width)),
                         cell % KC_STRATA_BINS < outcome->first_bin
                             ? KC_CELL_TEXT("NA")
                             : KC_CELL_PRINTF("%.6g", (double)shuffled * scale));
    }
}

void kc_fdr_outcome_free(kc_fdr_outcome *outcome)
{
    free(outcome->real);
    free(outcome->kept);
    free(outcome->shuffled);
    *outcome = (kc_fdr_outcome){0};
}
