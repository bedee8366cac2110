/* Several steps are solved at once, so that every core has a component; they are judged in order.
 */
#include "analysis/threshold/rmt.h"

#include "analysis/threshold/components.h"
#include "core/clock.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/stats/elementary.h"
#include "core/stats/tails.h"
#include "io/text/number.h"

#include <math.h>

/* OpenBLAS has buffers for a limited number of callers. */
enum { MOST_THREADS = 32 };
enum { FEW_EIGENVALUES = 100 };

/* Failed tests, with none passed, after which the scan gives up: when chi-square is at the upper
 * cut-off and one component holds half the genes, and when only one of those is so. */
enum { SHORT_PATIENCE = 10, PATIENCE = 50 };
static const double seconds_between_notes = 10;

typedef struct {
    kc_threshold_sweep *sweep;
    const kc_rmt_options *options;
    kc_rmt_cutoffs cutoffs;
    kc_curve *curve;
    kc_components graph;
    kc_eigen *solver;
    double *eigenvalues; /* a component keeps its own in its genes' places; NaN for other genes */
    double *spectrum;
    int32_t candidate, failures;
    int64_t solved;
    bool is_over;
} scan;

kc_rmt_cutoffs kc_rmt_cutoffs_for(const kc_rmt_options *options)
{
    /* Chi-square's 0.999 quantile for 60 bins, to three decimals. */
    kc_rmt_cutoffs usual = {99.607, 200};
    if (options->as_kinc)
        return usual;
    double low = 0, high = 3.0 * options->spacing.bins + 20;
    while (high - low > 1e-7) {
        double middle = (low + high) / 2;
        bool is_likely = kc_tail_chi_square(middle, options->spacing.bins) > kc_stats_log(0.001);
        *(is_likely ? &low : &high) = middle;
    }
    double pass = round(high * 1000) / 1000;
    return (kc_rmt_cutoffs){pass, usual.end * (pass / usual.pass)};
}

kc_curve_command kc_rmt_describe(const kc_spacing_options *spacing)
{
    kc_curve_command command;
    snprintf(command.text, sizeof command.text,
             "rmt --epsilon %s --mineigens %d --spline %s --minpace %d --maxpace %d --bins %d",
             kc_number_brief(spacing->epsilon).text, spacing->mineigens,
             spacing->spline ? "true" : "false", spacing->minpace, spacing->maxpace, spacing->bins);
    return command;
}

static size_t matrix_bytes(int32_t genes)
{
    return (size_t)genes * (size_t)genes * sizeof(double);
}

static bool is_too_large(const scan *self, int32_t genes)
{
    const kc_rmt_options *options = self->options;
    return (options->memory && matrix_bytes(genes) > options->memory) ||
           (options->most_genes && genes > options->most_genes);
}

static kc_status solve_one(void *context, int64_t index, int thread, kc_error *error)
{
    scan *self = context;
    (void)thread;
    /* From the last, which are the largest. */
    kc_component *component = &self->graph.changed[self->graph.changed_count - 1 - (size_t)index];
    if (is_too_large(self, self->curve->steps[component->step].largest))
        return KC_OK;
    return kc_components_solve(&self->graph, component, self->solver, error);
}

/* Grows the network by up to `threads` steps that change it, and solves them. */
static kc_status solve_ahead(scan *self, int threads, int32_t *end, kc_error *error)
{
    kc_components *graph = &self->graph;
    int32_t largest = 1;
    kc_components_forget(graph);
    for (int changes = 0; changes < threads && *end < self->sweep->steps;) {
        size_t before = graph->changed_count;
        KC_CHECK(kc_components_grow(graph, self->sweep, *end, error));
        self->curve->steps[*end] = (kc_curve_step){.threshold = self->sweep->thresholds[*end],
                                                   .pairs = graph->pairs,
                                                   .genes = graph->linked_genes,
                                                   .largest = graph->largest};
        ++*end;
        changes += graph->changed_count > before;
        if (is_too_large(self, graph->largest))
            break;
        largest = KC_MAX(largest, graph->largest);
    }
    if (self->options->memory)
        threads = (int)KC_MIN((size_t)threads, self->options->memory / matrix_bytes(largest));
    return kc_parallel_for(KC_MAX(threads, 1), (int64_t)graph->changed_count, solve_one, self,
                           error);
}

static kc_status test_step(scan *self, kc_curve_step *step, kc_error *error)
{
    int32_t count = 0;
    for (int32_t place = 0; place < self->sweep->genes; place++)
        if (!isnan(self->eigenvalues[place]))
            self->spectrum[count++] = self->eigenvalues[place];
    return kc_spacing_test(self->spectrum, count, &self->options->spacing, &step->distinct,
                           &step->score, error);
}

static void judge(scan *self, const kc_curve_step *step, bool has_changed)
{
    kc_curve *curve = self->curve;
    bool is_past = step->score >= self->cutoffs.end;
    if (step->score < self->cutoffs.pass)
        self->candidate = (int32_t)(step - curve->steps);
    if (is_past && self->candidate >= 0) {
        curve->chosen = self->candidate;
        if (!self->options->as_kinc && step->distinct < FEW_EIGENVALUES)
            kc_log_warning("rmt's scan ended with only %d eigenvalues, where chi-square is noisy; "
                           "check its threshold with kincc rmt --mineigens %d",
                           step->distinct, FEW_EIGENVALUES);
        self->is_over = true;
        return;
    }
    self->failures += has_changed && self->candidate < 0 && !isnan(step->score);
    int signs = is_past + (step->largest >= step->genes / 2);
    if (self->options->as_kinc || self->candidate >= 0 || signs == 0 ||
        self->failures < (signs == 2 ? SHORT_PATIENCE : PATIENCE))
        return;
    self->is_over = true;
    kc_error_set(&curve->why_none,
                 "no step passed, and by %g chi-square had been over %.4g for %d steps, with %d of "
                 "%d genes in one component; %s, or use kincc fdr",
                 step->threshold, self->cutoffs.pass, self->failures, step->largest, step->genes,
                 curve->steps[0].genes < self->options->spacing.mineigens
                     ? "try a smaller --tstep, or remove near-duplicate genes and batch effects"
                     : "try a higher --tstart, with a smaller --tstep");
}

static void explain_size(scan *self, const kc_curve_step *step)
{
    self->is_over = true;
    if (self->options->most_genes && step->largest > self->options->most_genes)
        kc_error_set(&self->curve->why_none,
                     "at %g one component has %d genes, and this scan gives up past %d; run kincc "
                     "rmt without --max-component, or use kincc fdr",
                     step->threshold, step->largest, self->options->most_genes);
    else
        kc_error_set(
            &self->curve->why_none,
            "at %g one component has %d genes, whose matrix of %.3g GiB is past the limit; "
            "raise --max-memory, filter the genes with kincc prepare, or use kincc fdr",
            step->threshold, step->largest, (double)matrix_bytes(step->largest) / (1 << 30));
}

static kc_status judge_steps(scan *self, int32_t end, kc_error *error)
{
    const kc_component *component = self->graph.changed;
    const kc_component *last = component + self->graph.changed_count;
    for (kc_curve *curve = self->curve; curve->count < end && !self->is_over; curve->count++) {
        kc_curve_step *step = &curve->steps[curve->count];
        if (is_too_large(self, step->largest)) {
            explain_size(self, step);
            break;
        }
        bool has_changed = component < last && component->step == curve->count;
        for (; component < last && component->step == curve->count; component++, self->solved++)
            for (int32_t i = 0; i < component->size; i++)
                self->eigenvalues[component->members[i]] = component->values[i];
        step->distinct = curve->count ? step[-1].distinct : 0;
        step->score = curve->count ? step[-1].score : NAN;
        if (has_changed)
            KC_CHECK(test_step(self, step, error));
        judge(self, step, has_changed);
    }
    return KC_OK;
}

static void explain_end(const scan *self)
{
    const kc_curve_step *last = &self->curve->steps[self->curve->count - 1];
    const char *remedy = "scan further, with a lower --tstop or a network of lower --mincorr, or "
                         "use kincc fdr";
    kc_error *why = &self->curve->why_none;
    if (isnan(last->score))
        kc_error_set(why,
                     "down to %g only %d genes have an edge, giving %d distinct eigenvalues, "
                     "too few for a test; %s",
                     last->threshold, last->genes, last->distinct, remedy);
    else if (self->candidate >= 0)
        kc_error_set(why,
                     "the scan ended at %g before chi-square had reached %.4g (%g passed "
                     "last); %s",
                     last->threshold, self->cutoffs.end,
                     self->curve->steps[self->candidate].threshold, remedy);
    else
        kc_error_set(why,
                     "down to %g chi-square was never under %g; try a smaller --tstep, or use "
                     "kincc fdr",
                     last->threshold, self->cutoffs.pass);
}

kc_status kc_rmt_scan(kc_threshold_sweep *sweep, const kc_rmt_options *options, kc_curve *curve,
                      kc_error *error)
{
    kc_status status;
    scan self = {sweep, options, kc_rmt_cutoffs_for(options), curve, .candidate = -1};
    int threads = KC_MIN(options->threads ? options->threads : kc_parallel_cores(), MOST_THREADS);
    *curve = (kc_curve){.chosen = -1};
    KC_TRY(KC_ALLOCATE(curve->steps, sweep->steps, error));
    KC_TRY(KC_ALLOCATE(self.eigenvalues, sweep->genes + 1, error));
    KC_TRY(KC_ALLOCATE(self.spectrum, sweep->genes + 1, error));
    for (int32_t place = 0; place < sweep->genes; place++)
        self.eigenvalues[place] = NAN;
    KC_TRY(kc_eigen_open(&self.solver, options->solver, error));
    KC_TRY(kc_components_open(&self.graph, sweep, error));
    double noted_at = kc_clock_now();
    for (int32_t end = 0; end < sweep->steps && !self.is_over;) {
        KC_TRY(solve_ahead(&self, threads, &end, error));
        KC_TRY(judge_steps(&self, end, error));
        const kc_curve_step *step = &curve->steps[end - 1];
        if (!self.is_over && kc_clock_now() > noted_at + seconds_between_notes) {
            kc_log_info("rmt: at %g, the largest component has %d genes", step->threshold,
                        step->largest);
            noted_at = kc_clock_now();
        }
    }
    if (!self.is_over)
        explain_end(&self);
    if (!options->is_quiet)
        kc_log_info("scanned %d thresholds, solving %lld components with %s", curve->count,
                    (long long)self.solved, kc_eigen_describe(self.solver));
cleanup:
    kc_components_close(&self.graph);
    kc_eigen_close(self.solver);
    free(self.eigenvalues);
    free(self.spectrum);
    return status;
}
