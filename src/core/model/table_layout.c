#include "core/model/table_layout.h"

#include "kernels/correlation.h"
#include "kernels/screen.h"

enum { RECORD_ALIGNMENT = 64, ARRAY_ALIGNMENT_WORDS = 8 };

/* Below this bound nearly every pair would survive a screen. */
#define LEAST_SCREENED_MINCORR 0.1

/* Claims the next `words` of a record, if they are needed, and returns their offset. */
static int claim(int *end, bool needed, int words, int alignment)
{
    if (!needed)
        return 0;
    int offset = KC_ROUND_UP(*end, alignment);
    *end = offset + KC_ROUND_UP(words, alignment);
    return offset;
}

static void lay_out_gene(kc_job *job, bool screened)
{
    bool mixture = job->clusmethod == KC_CLUSTER_GMM;
    bool ranks = kc_measure_of(job->corrmethod)->is_of_ranks;
    bool sorted = mixture || kc_measure_of(job->corrmethod)->needs_order || job->preout;
    int end = sizeof(kc_gene) / sizeof(kc_word), samples = job->samples;
    int level_bytes = KC_ROUND_UP(samples, KC_LEVEL_PADDING);
    job->at_present = claim(&end, true, job->mask_words, 1);
    job->at_finite = claim(&end, true, job->mask_words, 1);
    job->at_core = claim(&end, screened, level_bytes / 32, 1);
    job->at_values = claim(&end, true, 32 * job->mask_words, ARRAY_ALIGNMENT_WORDS);
    job->at_order = claim(&end, sorted, 16 * job->mask_words, 1);
    job->at_position = claim(&end, sorted, KC_DIVIDE_UP(samples, 2), 1);
    job->at_ties = claim(&end, ranks, samples, ARRAY_ALIGNMENT_WORDS);
    job->at_standard = claim(&end, mixture, samples, ARRAY_ALIGNMENT_WORDS);
    job->at_levels = claim(&end, screened, level_bytes / 4, KC_LEVEL_PADDING / 4);
    /* An odd number of cache lines, so that neighbouring genes do not share cache sets. */
    int line_words = RECORD_ALIGNMENT / sizeof(kc_word);
    job->gene_words = (KC_DIVIDE_UP(end, line_words) | 1) * line_words;
}

static void lay_out_item(kc_job *job)
{
    bool mixture = job->clusmethod == KC_CLUSTER_GMM;
    int end = KC_ITEM_WORDS, most = job->maxclus;
    job->at_usable = claim(&end, true, job->mask_words, 1);
    job->at_clusters = claim(&end, true, most * KC_CLUSTER_WORDS, 1);
    job->at_criteria = claim(&end, mixture, most, 1);
    job->at_current = claim(&end, mixture, most * KC_COMPONENT_WORDS, 1);
    job->at_best = claim(&end, mixture, most * KC_COMPONENT_WORDS, 1);
    job->at_removed = claim(&end, mixture, job->mask_words, 1);
    job->at_members = claim(&end, mixture, most * job->mask_words, 1);
    job->item_words = end;
    job->scratch_words = 2 * (job->at_ties ? kc_tally_words(job) : job->mask_words);
}

kc_gene_table kc_gene_table_plan(const kc_params *params, int32_t genes, int32_t samples,
                                 kc_gene_table_kind kind)
{
    kc_gene_table table = {.params = *params, .genes = genes, .kind = kind};
    kc_params_normalise(&table.params);
    bool mixture = params->clusmethod == KC_CLUSTER_GMM;
    table.job = (kc_job){.samples = samples,
                         .mask_words = KC_DIVIDE_UP(samples, 32),
                         .clusmethod = params->clusmethod,
                         .corrmethod = params->corrmethod,
                         .model = table.params.gmm_model,
                         .criterion = table.params.crit,
                         .minsamp = params->minsamp,
                         .minclus = mixture ? params->minclus : 1,
                         .maxclus = mixture ? params->maxclus : 1,
                         .search = table.params.gmm_search,
                         .preout = params->preout,
                         .postout = table.params.postout,
                         .least_r = (float)(params->mincorr - KC_BORDERLINE_WIDTH),
                         .most_r = (float)(params->maxcorr + KC_BORDERLINE_WIDTH)};
    lay_out_gene(&table.job, kind != KC_GENE_TABLE_PLAIN && !mixture &&
                                 (kind != KC_GENE_TABLE_SCREENED ||
                                  params->mincorr >= LEAST_SCREENED_MINCORR) &&
                                 !(kc_measure_of(params->corrmethod)->vector && params->preout));
    lay_out_item(&table.job);
    table.records_offset =
        KC_ROUND_UP(sizeof table + 2 * (size_t)samples * sizeof(unsigned short), RECORD_ALIGNMENT);
    table.size = table.records_offset + (size_t)genes * kc_gene_table_record_bytes(&table);
    return table;
}
