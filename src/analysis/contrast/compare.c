/* The full test is costly. So a first pass shortlists pairs by Fisher's z, which also bounds how
 * many can be significant, and a second tests those that still could be. */
#include "analysis/contrast/compare.h"

#include "analysis/contrast/difference.h"
#include "core/allowance.h"
#include "core/parallel.h"
#include "core/stats/elementary.h"
#include "core/stats/tails.h"

#include <pthread.h>

enum {
    BLOCK_LINKS = 16384,
    FAMILY_MEMORY = 256 << 20,
    BINS_IN_ONE = 32,
    Z_BINS = 10 * BINS_IN_ONE
};

typedef struct {
    kc_edges own[2], partners;
    kc_contrast_link *joined;
    size_t joined_capacity;
    kc_bytes record;
    int64_t candidates, untested, z_counts[Z_BINS];
    char own_cache_line[64];
} thread_space;

typedef struct {
    kc_contrast_comparison *comparison;
    const kc_links *links;
    const kc_contrast_options *options;
    kc_contrast_outcome *outcome;
    kc_gene_table *tables[2];
    kc_difference *test;
    thread_space *spaces;
    double most_log_p, least_z; /* of a pair that could be significant */
    kc_scratch shortlist;
    kc_journal journal;   /* of the blocks that are tested */
    pthread_mutex_t lock; /* for appending to any of them */
} comparer;

static int64_t number_at(const kc_edges *edges, size_t index)
{
    return index < edges->count
               ? kc_pair_number(edges->items[index].source, edges->items[index].target)
               : INT64_MAX;
}

static void take_edge(kc_contrast_link *link, int group, const kc_edge *edge)
{
    link->pair = (kc_pair){edge->source, edge->target};
    link->r[group] = edge->r;
    link->sizes[group] = edge->size;
}

/* A size of 0 marks the group in which a pair is no link. */
static size_t join(const kc_edges own[2], kc_contrast_link *joined)
{
    size_t count = 0, next[2] = {0, 0};
    for (; next[0] < own[0].count || next[1] < own[1].count; count++) {
        int64_t numbers[] = {number_at(&own[0], next[0]), number_at(&own[1], next[1])};
        joined[count] = (kc_contrast_link){.log_p = 0};
        for (int group = 0; group < 2; group++)
            if (numbers[group] <= numbers[1 - group])
                take_edge(&joined[count], group, &own[group].items[next[group]++]);
    }
    return count;
}

static kc_status complete(const comparer *self, const kc_contrast_block *block, int group,
                          thread_space *space, size_t count, kc_error *error)
{
    KC_CHECK(kc_links_read(&self->comparison->others[group], block->begin, block->end,
                           &space->partners, error));
    for (size_t i = 0, next = 0; i < count && next < space->partners.count; i++) {
        kc_contrast_link *link = &space->joined[i];
        const kc_edge *edge = &space->partners.items[next];
        if (edge->source == link->pair.source && edge->target == link->pair.target)
            take_edge(link, group, &space->partners.items[next++]);
    }
    return KC_OK;
}

/* Puts a block's links, and notes where. */
static kc_status put_block(comparer *self, kc_scratch *spool, kc_contrast_block *block,
                           const kc_contrast_link *links, size_t count, kc_error *error)
{
    pthread_mutex_lock(&self->lock);
    block->offset = spool->length;
    block->count = (int64_t)count;
    kc_status status = kc_scratch_append(spool, links, count * sizeof *links, error);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static size_t shortlist(const comparer *self, thread_space *space, size_t count)
{
    size_t kept = 0;
    space->candidates += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        const kc_contrast_link *link = &space->joined[i];
        if (link->sizes[0] == 0 || link->sizes[1] == 0) {
            space->untested++;
            continue;
        }
        double z = kc_difference_z(self->test, link, self->least_z);
        if (z < self->least_z)
            continue;
        space->z_counts[(int)KC_MIN(z * BINS_IN_ONE, Z_BINS - 1)]++;
        space->joined[kept++] = *link;
    }
    return kept;
}

static kc_status join_block(void *context, int64_t number, int thread, kc_error *error)
{
    comparer *self = context;
    thread_space *space = &self->spaces[thread];
    kc_contrast_block *block = &self->comparison->blocks[number];
    for (int group = 0; group < 2; group++)
        KC_CHECK(kc_links_read(&self->links[group], block->begin, block->end, &space->own[group],
                               error));
    size_t most = space->own[0].count + space->own[1].count + 1;
    KC_CHECK(kc_memory_reserve(&space->joined, &space->joined_capacity, most, sizeof *space->joined,
                               error));
    size_t count = join(space->own, space->joined);
    for (int group = 0; group < 2; group++)
        KC_CHECK(complete(self, block, group, space, count, error));
    return put_block(self, &self->shortlist, block, space->joined, shortlist(self, space, count),
                     error);
}

static kc_status keep_tested(comparer *self, kc_contrast_block *block,
                             const kc_contrast_link *links, size_t count, kc_error *error)
{
    KC_CHECK(kc_qvalues_add(self->comparison->family, count ? &links->log_p : NULL, count,
                            sizeof *links / sizeof(double), error));
    return put_block(self, &self->comparison->spool, block, links, count, error);
}

static kc_status resume_tests(comparer *self, const kc_journal_folder *journals,
                              const kc_run_job *job, kc_error *error)
{
    kc_status status;
    kc_contents contents = {0};
    kc_bytes links = {0};
    KC_TRY(kc_journal_folder_take(journals, &self->journal, job, &contents, error));
    for (const kc_entry *entry = contents.entries;
         entry && entry < contents.entries + contents.count; entry++) {
        if (entry->range.begin < 0 || entry->range.begin >= self->comparison->block_count)
            continue;
        kc_contrast_block *block = &self->comparison->blocks[entry->range.begin];
        KC_TRY(kc_scan_data(self->journal.file, job, entry->offset, &links, error));
        KC_TRY(keep_tested(self, block, (const kc_contrast_link *)links.data,
                           links.length / sizeof(kc_contrast_link), error));
        block->is_tested = true;
    }
cleanup:
    free(contents.entries);
    kc_bytes_free(&links);
    return status;
}

static kc_status test_block(void *context, int64_t number, int thread, kc_error *error)
{
    comparer *self = context;
    thread_space *space = &self->spaces[thread];
    kc_contrast_block *block = &self->comparison->blocks[number];
    size_t count = (size_t)block->count, kept = 0;
    if (block->is_tested)
        return KC_OK;
    KC_CHECK(kc_memory_reserve(&space->joined, &space->joined_capacity, count + 1,
                               sizeof *space->joined, error));
    kc_contrast_link *links = space->joined;
    KC_CHECK(kc_scratch_read(&self->shortlist, block->offset, links, count * sizeof *links, error));
    for (size_t i = 0; i < count; i++) {
        double z = kc_difference_z(self->test, &links[i], self->least_z);
        if (z < self->least_z)
            continue;
        links[i].log_p = kc_difference_log_p(self->test, &links[i], z, self->most_log_p, thread);
        if (!isnan(links[i].log_p))
            links[kept++] = links[i];
    }
    space->record.length = 0;
    KC_CHECK(kc_journal_record_wrap((kc_journal_record){.range = {number, number + 1}},
                                    &self->journal.job, (kc_piece){links, kept * sizeof *links},
                                    &space->record, error));
    pthread_mutex_lock(&self->lock);
    kc_status status =
        kc_journal_append(&self->journal, space->record.data, space->record.length, error);
    pthread_mutex_unlock(&self->lock);
    return status == KC_OK ? keep_tested(self, block, links, kept, error) : status;
}

static int64_t links_before(const kc_links links[2], int32_t source)
{
    return links[0].starts[source] + links[1].starts[source];
}

static kc_status cut_blocks(kc_contrast_comparison *comparison, const kc_links links[2],
                            kc_error *error)
{
    int32_t genes = links->genes;
    KC_CHECK(KC_ALLOCATE(comparison->blocks, genes, error));
    for (int32_t begin = 0, end = 0; begin < genes; begin = end) {
        while (end < genes && links_before(links, end) - links_before(links, begin) < BLOCK_LINKS)
            end++;
        comparison->blocks[comparison->block_count++] = (kc_contrast_block){begin, .end = end};
    }
    return KC_OK;
}

/* Benjamini-Hochberg keeps no p above q k / m, if it keeps at most k. */
static double bound_log_p(const comparer *self, int64_t most_kept)
{
    double share = KC_MIN(1, (double)(most_kept + 1) / (double)self->outcome->pairs);
    return self->options->max_q < 1 ? kc_stats_log(self->options->max_q * share) : 0;
}

static void set_bounds(comparer *self, int64_t most_kept)
{
    double high = 64;
    self->most_log_p = bound_log_p(self, most_kept);
    self->least_z = 0;
    for (int halving = 0; halving < 24; halving++) {
        double middle = (self->least_z + high) / 2;
        *(kc_tail_normal_two_sided(middle) > self->most_log_p ? &self->least_z : &high) = middle;
    }
}

/* The most that would be kept if each p were as small as its bin of z allows. */
static int64_t most_kept_by_z(const comparer *self, int threads)
{
    int64_t above = 0, most = 0;
    for (int bin = Z_BINS - 1; bin >= 0; bin--) {
        for (int thread = 0; thread < threads; thread++)
            above += self->spaces[thread].z_counts[bin];
        if (bin == Z_BINS - 1 ||
            kc_tail_normal_two_sided((bin + 1.0) / BINS_IN_ONE) <= bound_log_p(self, above))
            most = above;
    }
    return most;
}

kc_status kc_contrast_comparison_make(kc_contrast_comparison *comparison,
                                      const kc_contrast_options *options,
                                      const kc_journal_folder *journals, const kc_run_job *job,
                                      int threads, kc_contrast_outcome *outcome, kc_error *error)
{
    kc_status status;
    const kc_links *links = comparison->links;
    kc_params params = options->params;
    params.mincorr = 0;
    comparer self = {comparison,
                     links,
                     options,
                     outcome,
                     .shortlist.output = comparison->spool.output,
                     .lock = PTHREAD_MUTEX_INITIALIZER};
    KC_TRY(cut_blocks(comparison, links, error));
    KC_TRY(kc_qvalues_create(&comparison->family, kc_allowance_share(FAMILY_MEMORY),
                             comparison->spool.output->temporary, error));
    for (int group = 0; group < 2; group++)
        KC_TRY(kc_gene_table_create(&self.tables[group], &outcome->groups[group], &params,
                                    KC_GENE_TABLE_PLAIN, threads, error));
    KC_TRY(kc_difference_create(&self.test, self.tables, &comparison->donors, threads, error));
    KC_TRY(KC_ALLOCATE(self.spaces, threads, error));
    set_bounds(&self, links_before(links, links->genes));
    KC_TRY(kc_parallel_for(threads, comparison->block_count, join_block, &self, error));
    int64_t most_kept = most_kept_by_z(&self, threads);
    set_bounds(&self, most_kept);
    if (most_kept > links->genes)
        KC_TRY(kc_difference_prepare(self.test, error));
    KC_TRY(resume_tests(&self, journals, job, error));
    KC_TRY(kc_parallel_for(threads, comparison->block_count, test_block, &self, error));
    KC_TRY(kc_qvalues_finish(comparison->family, outcome->pairs, error));
cleanup:
    for (int thread = 0; self.spaces && thread < threads; thread++) {
        thread_space *space = &self.spaces[thread];
        outcome->candidates += space->candidates;
        outcome->untested += space->untested;
        kc_edges_free(&space->own[0]);
        kc_edges_free(&space->own[1]);
        kc_edges_free(&space->partners);
        free(space->joined);
        kc_bytes_free(&space->record);
    }
    free(self.spaces);
    kc_scratch_free(&self.shortlist);
    kc_difference_free(self.test);
    for (int group = 0; group < 2; group++)
        free(self.tables[group]);
    kc_journal_close(&self.journal);
    return status;
}

void kc_contrast_comparison_free(kc_contrast_comparison *comparison)
{
    for (int group = 0; group < 2; group++) {
        kc_links_free(&comparison->links[group]);
        kc_links_free(&comparison->others[group]);
    }
    kc_donors_free(&comparison->donors);
    kc_scratch_free(&comparison->spool);
    kc_qvalues_free(comparison->family);
    free(comparison->blocks);
}
