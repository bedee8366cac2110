/* kincc rank: the best edges of each condition. */
#include "workflow/step.h"

#include "analysis/conditions/rank.h"
#include "core/log.h"
#include "core/units.h"

#include <math.h>

typedef struct {
    kc_rank_options rank;
    const char *table;
} rank_settings;

#define FIELD(field) .offset = offsetof(rank_settings, field)
#define WEIGHT(criterion)                                                                          \
    .kind = KC_OPTION_REAL, FIELD(rank.weights[criterion]), .placeholder = "W", .max = 1e6,        \
    .initial = "1"

/* clang-format off */
static const kc_option options[] = {
    {.name = "top-n", .kind = KC_OPTION_LONG, FIELD(rank.top_n), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "10000", .help = "edges to keep for each test"},
    {.name = "max-q", .kind = KC_OPTION_REAL, FIELD(rank.max_q), .placeholder = "Q", .min = 1e-300,
     .max = 1, .initial = "0.05", .help = "a test ranks only the edges within this q-value"},
    {.name = "score-weight", WEIGHT(KC_RANK_BY_SCORE), .help = "of the rank by |r|"},
    {.name = "p-weight", WEIGHT(KC_RANK_BY_P), .help = "of the rank by the test's p-value"},
    {.name = "effect-weight", WEIGHT(KC_RANK_BY_EFFECT), .help = "of the rank by its effect"},
    {.name = "shift-weight", WEIGHT(KC_RANK_BY_SHIFT),
     .help = "of the rank by filter-bias's p-value, if the network has it"},
    {.name = "unique", .kind = KC_OPTION_CHOICE, FIELD(rank.unique), .choices = kc_unique_names,
     .initial = "none", .help = "take only pairs significant for one label, or for one column"},
    {.name = "together", .kind = KC_OPTION_SWITCH, FIELD(rank.together),
     .help = "one ranking for all tests"},
    {.name = "table", .kind = KC_OPTION_OUTPUT, FIELD(table), .placeholder = "FILE",
     .help = "also write the ranked edges as text, best first; - is stdout"},
    {0},
};
/* clang-format on */

static kc_status run(kc_step_call *call, kc_error *error)
{
    const rank_settings *settings = call->settings;
    kc_pass_input *input = &call->workflow->network;
    kc_rank_outcome outcome;
    KC_CHECK(kc_rank(input, call->network, &settings->rank, call->files->stream, &outcome, error));
    if (outcome.tests == 0)
        kc_log_info("%s holds no tests, so all its edges were ranked together", input->path);
    else
        kc_log_info("ranked %s results at q <= %g in %d tests, and took %s",
                    kc_units_count(outcome.candidates).text, settings->rank.max_q, outcome.tests,
                    kc_units_count(outcome.ranked).text);
    kc_log_info("kept %s of %s edges", kc_units_count(outcome.file.edges).text,
                kc_units_count(input->info->edges).text);
    return KC_OK;
}

const kc_step kc_rank_step = {
    .name = "rank",
    .summary = "rank each condition's edges, and keep the best",
    .synopsis = "--input NET.h5 --output NET.h5 [--top-n N] [OPTIONS]",
    .description =
        "For each test of cond-test, ranks the significant edges by a weighted sum of their ranks "
        "by |r|, p-value, effect and filter-bias's p-value. An edge stays if it is among the best "
        "of any test. Ties at the cut go by the genes' names.",
    .traits = KC_READS_NETWORK | KC_WRITES_NETWORK,
    .groups = (const kc_option_group[]){{"Ranking", options, .use = 0}, {0}},
    .settings_size = sizeof(rank_settings),
    .files = {{.option = "table"}},
    .run = run,
};
