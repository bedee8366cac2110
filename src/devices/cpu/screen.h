/* The screen's integer products on one core. The sources of a block are packed into lanes once,
 * and each target's bytes are broadcast against them, four samples at a time.
 *
 * The including file defines dot_eight, for two sets of unsigned bytes and signed ones. As one side
 * must be unsigned, the sources' levels are raised by LIFT, and what that adds is taken off again.
 */
#ifndef KC_DEVICES_CPU_SCREEN_H
#define KC_DEVICES_CPU_SCREEN_H

#include "devices/cpu/kernels.h"

typedef int lane_ints __attribute__((vector_size(sizeof(kc_lane))));

enum { LIFT = KC_TOP_LEVEL + 1, PREFETCH_BYTES = 1024 };

/* The sums that are kept in registers: so many groups of sources by so many targets. */
enum { GROUPS = KC_LANES / 4, TARGETS = KC_CPU_SCREEN_TARGETS, MASKED_TARGETS = KC_LANES / 4 };

#define SURELY_KEPT 0.003f /* so far above its bar, a partner is not worth a second look */

#define UNROLL _Pragma("GCC unroll 6")

typedef struct {
    int quads, groups;     /* of samples; of KC_LANES sources */
    lane_ints *planes;     /* by group, then quad, then plane */
    kc_screen_gene *genes; /* by group */
    signed char *target;   /* by target, then plane */
} packed_block;

/* Writes the gene's first `planes` planes, each `length` bytes, and returns its levels' sum. */
KC_INLINE int expand_planes(const kc_job *job, const kc_gene *gene, int planes, int length,
                            signed char *restrict out)
{
    const signed char *restrict levels = KC_GENE_ARRAY(signed char, gene, job->at_levels);
    const unsigned char *core = KC_GENE_ARRAY(unsigned char, gene, job->at_core);
    int sum = 0;
    for (int first = 0; first < length; first += KC_LEVEL_PADDING) {
        short part = 0;
        for (int i = 0; i < KC_LEVEL_PADDING; i++) {
            signed char level = levels[first + i];
            part = (short)(part + level);
            out[first + i] = level;
        }
        sum += part;
        if (planes == 1)
            continue;
        signed char *restrict squares = out + KC_PLANE_SQUARES * length + first;
        for (int i = 0; i < KC_LEVEL_PADDING; i++)
            squares[i] = (signed char)kc_screen_square(levels[first + i]);
        for (int i = 0; i < KC_LEVEL_PADDING; i += 8) {
            uint64_t bytes = _pdep_u64(core[(first + i) / 8], 0x0101010101010101u);
            memcpy(out + KC_PLANE_CORE * length + first + i, &bytes, sizeof bytes);
        }
    }
    return sum;
}

/* Rows past the block's end repeat its last source. */
KC_INLINE packed_block pack_sources(const kc_gene_table *table, kc_block block, int planes,
                                    int abreast, void *spare)
{
    int length = KC_ROUND_UP(table->job.samples, KC_LEVEL_PADDING);
    int rows = block.source_end - block.source_begin;
    packed_block packed = {.quads = 2 * KC_DIVIDE_UP(table->job.samples, 8), .genes = spare};
    packed.groups = KC_ROUND_UP(KC_DIVIDE_UP(rows, KC_LANES), abreast);
    packed.target = (signed char *)(packed.genes + packed.groups);
    packed.planes = (lane_ints *)(packed.target + TARGETS * KC_PLANES * length);
    for (int row = 0; row < packed.groups * KC_LANES; row++) {
        const kc_gene *gene = kc_gene_table_gene(table, block.source_begin + KC_MIN(row, rows - 1));
        int group = row / KC_LANES, lane = row % KC_LANES;
        kc_screen_gene_load(&packed.genes[group], lane, gene);
        expand_planes(&table->job, gene, planes, length, packed.target);
        for (int s = 0; s < length; s++)
            packed.target[s] = (signed char)(packed.target[s] + LIFT);
        int *to = (int *)(packed.planes + group * packed.quads * planes) + lane;
        for (int quad = 0; quad < packed.quads; quad++)
            for (int plane = 0; plane < planes; plane++, to += KC_LANES)
                memcpy(to, packed.target + plane * length + 4 * quad, sizeof *to);
    }
    return packed;
}

KC_INLINE lane_ints broadcast_quad(const signed char *bytes)
{
    int quad;
    memcpy(&quad, bytes, sizeof quad);
    return (lane_ints){0} + quad;
}

KC_INLINE kc_lane lower_to_float(lane_ints sums, int lifted)
{
    return kc_from_ints(sums - LIFT * lifted);
}

static void mark_survivors(kc_block block, int group, int target, kc_word weak, kc_word *bitmap)
{
    int column = target - block.target_begin;
    KC_FOR_LANES (lane, KC_ALL_LANES & ~weak) {
        int row = group * KC_LANES + lane;
        if (row < block.source_end - block.source_begin)
            bitmap[row * kc_block_words(block) + column / 32] |= 1u << column % 32;
    }
}

/* A few targets, with what lifting the sources adds to each of their products. */
typedef struct {
    int first, stride; /* a target is a column of the block; see kc_shortlist_target */
    kc_screen_gene genes[TARGETS];
    int lifted[TARGETS][KC_PRODUCTS];
} target_set;

/* Targets past the block's end repeat its last one. */
KC_INLINE void expand_targets(const kc_gene_table *table, kc_block block, int count, int planes,
                              target_set *targets, signed char *out)
{
    int length = KC_ROUND_UP(table->job.samples, KC_LEVEL_PADDING);
    for (int t = 0; t < count; t++) {
        const kc_gene *gene = kc_gene_table_gene(
            table,
            kc_shortlist_target(KC_MIN(targets->first + t, block.target_end - 1), targets->stride));
        const kc_gene *coming = kc_gene_table_gene(
            table, kc_shortlist_target(KC_MIN(targets->first + t + count, block.target_end - 1),
                                       targets->stride));
        __builtin_prefetch(coming);
        for (int s = 0; s < KC_MIN(length, PREFETCH_BYTES); s += KC_LEVEL_PADDING)
            __builtin_prefetch(KC_GENE_ARRAY(char, coming, table->job.at_levels) + s);
        targets->genes[t] = kc_screen_gene_of(gene);
        targets->lifted[t][KC_SUM_X] = gene->core;
        targets->lifted[t][KC_SUM_XY] =
            expand_planes(&table->job, gene, planes, length, out + t * planes * length);
    }
}

/* Sum p of group g and target t is sums[(g * targets + t) * products + p]. */
KC_INLINE void multiply(const packed_block *packed, int first_group, int groups, int targets,
                        bool masked, int length, lane_ints *sums)
{
    int planes = masked ? KC_PLANES : 1, products = masked ? KC_PRODUCTS : 1;
    const lane_ints *x = packed->planes + first_group * packed->quads * planes;
    for (int quad = 0; quad < packed->quads; quad += 2, x += 2 * planes) {
        UNROLL
        for (int t = 0; t < targets; t++) {
            const signed char *y = packed->target + t * planes * length + 4 * quad;
            UNROLL
            for (int n = 0; n < groups * products; n++) {
                int g = n / products, p = n % products;
                lane_ints *sum = &sums[(g * targets + t) * products + p];
                const lane_ints *own_x = x + g * packed->quads * planes + kc_screen_plane_of_x(p);
                const signed char *own_y = y + kc_screen_plane_of_y(p) * length;
                *sum = dot_eight(*sum, own_x[0], broadcast_quad(own_y), own_x[planes],
                                 broadcast_quad(own_y + 4));
            }
        }
    }
}

KC_INLINE void shortlist_survivors(kc_block block, int group, int target, kc_word weak,
                                   kc_lane likely, kc_lane bound, kc_cpu_shortlists *lists)
{
    KC_FOR_LANES (lane, KC_ALL_LANES & ~weak) {
        int row = group * KC_LANES + lane, place = lists->counts[row];
        lists->counts[row] += block.source_begin + row != target;
        if (place < KC_SHORTLIST_ROOM) {
            lists->targets[row][place] = target;
            lists->likely[row][place] = kc_lane_at(likely, lane);
            lists->bounds[row][place] = kc_lane_at(bound, lane);
        }
    }
}

/* A group of sources and a target, with some pair that may be strong. */
typedef struct {
    kc_lane totals[KC_PRODUCTS];
    int group, target;
    kc_word weak;
} hit;

KC_INLINE kc_screen_terms terms_of(const kc_job *job, const packed_block *packed,
                                   const target_set *targets, bool masked, const hit *found)
{
    const kc_screen_gene *x = &packed->genes[found->group], *y = &targets->genes[found->target];
    return masked ? kc_screen_masked(job, found->totals, x, y)
                  : kc_screen_complete(found->totals[0], x, y);
}

/* Hits are too many to predict, so they are listed without a branch. Returns the list's end. */
KC_INLINE hit *find_hits(const kc_job *job, const packed_block *packed, const target_set *targets,
                         bool masked, const float *bars, int sign, hit *end)
{
    int products = masked ? KC_PRODUCTS : 1, groups = masked ? 1 : GROUPS,
        count = masked ? MASKED_TARGETS : TARGETS;
    for (int first = 0; first < packed->groups; first += groups) {
        lane_ints sums[MASKED_TARGETS * KC_PRODUCTS] = {0};
        multiply(packed, first, groups, count, masked, KC_ROUND_UP(job->samples, KC_LEVEL_PADDING),
                 sums);
#pragma GCC unroll 16
        for (int n = 0; n < groups * count; n++) {
            hit found = {.group = first + n / count, .target = n % count};
            kc_lane bar;
            UNROLL
            for (int p = 0; p < products; p++)
                end->totals[p] = found.totals[p] =
                    lower_to_float(sums[n * products + p], targets->lifted[found.target][p]);
            kc_screen_terms terms = terms_of(job, packed, targets, masked, &found);
            memcpy(&bar, bars + found.group * KC_LANES, sizeof bar);
            kc_word weak = kc_screen_is_weak(&terms, kc_screen_toward(&terms, sign), bar,
                                             masked && job->most_gaps > 0);
            end->group = found.group;
            end->target = found.target;
            end->weak = weak;
            end += weak != KC_ALL_LANES;
        }
    }
    return end;
}

/* The survivors go into the lists, or if those are NULL, into the bitmap. `bars` has all the rows
 * that a block may have. */
KC_INLINE void screen_tiles(const kc_gene_table *table, kc_block block, bool masked,
                            const float *bars, kc_shortlist_round round, void *spare,
                            kc_word *bitmap, kc_cpu_shortlists *lists)
{
    const kc_job *job = &table->job;
    int planes = masked ? KC_PLANES : 1, count = masked ? MASKED_TARGETS : TARGETS;
    packed_block packed = pack_sources(table, block, planes, masked ? 1 : GROUPS, spare);
    target_set targets = {.first = block.target_begin, .stride = round.stride};
    hit hits[KC_CPU_SCREEN_ROWS / KC_LANES * TARGETS];
    for (; targets.first < block.target_end; targets.first += count) {
        expand_targets(table, block, count, planes, &targets, packed.target);
        const hit *end = round.sign
                             ? find_hits(job, &packed, &targets, masked, bars, round.sign, hits)
                             : find_hits(job, &packed, &targets, masked, bars, 0, hits);
        for (const hit *found = hits; found < end; found++) {
            int column = targets.first + found->target;
            if (column >= block.target_end)
                continue;
            if (!lists) {
                mark_survivors(block, found->group, column, found->weak, bitmap);
                continue;
            }
            kc_screen_terms terms = terms_of(job, &packed, &targets, masked, found);
            kc_lane product = kc_screen_toward(&terms, round.sign),
                    bound = kc_screen_bound(&terms, product);
            shortlist_survivors(block, found->group, kc_shortlist_target(column, round.stride),
                                found->weak, kc_shortlist_likely(&terms, product, bound), bound,
                                lists);
        }
    }
}

/* Rows past the block's end get a bar that nothing reaches. */
static void fill_bars(float *bars, int rows, const float *given, float otherwise)
{
    for (int row = 0; row < KC_CPU_SCREEN_ROWS; row++)
        bars[row] = row >= rows ? 4 : given ? given[row] : otherwise;
}

static void mark_block(const kc_gene_table *table, kc_block block, const float *given, void *spare,
                       kc_word *bitmap)
{
    float bars[KC_CPU_SCREEN_ROWS];
    kc_shortlist_round all = {.stride = 1};
    fill_bars(bars, block.source_end - block.source_begin, given, table->job.least_r);
    if (table->screen == KC_SCREEN_MASKED)
        screen_tiles(table, block, true, bars, all, spare, bitmap, NULL);
    else
        screen_tiles(table, block, false, bars, all, spare, bitmap, NULL);
}

/* The highest bar, from the one given up, that `wanted` of the list are likely to reach. */
static float raised_bar(float *likely, int count, int wanted, float bar)
{
    int padded = KC_ROUND_UP(count, KC_LANES);
    float high = 1;
    for (int i = count; i < padded; i++)
        likely[i] = -1;
    for (int halving = 0; halving < KC_SHORTLIST_HALVINGS; halving++) {
        float middle = (bar + high) / 2;
        int above = 0;
        for (int i = 0; i < padded; i += KC_LANES) {
            kc_lane some;
            memcpy(&some, likely + i, sizeof some);
            above += kc_popcount(kc_mask_bits(kc_less(kc_splat(middle), some)));
        }
        bar = above >= wanted ? middle : bar;
        high = above >= wanted ? high : middle;
    }
    return bar;
}

/* Keeps the partners that may reach the row's bar. */
static void cut_list(kc_cpu_shortlists *lists, int row)
{
    int kept = 0;
    for (int i = 0; i < lists->counts[row]; i++) {
        float bound = lists->bounds[row][i];
        lists->targets[row][kept] = lists->targets[row][i];
        lists->likely[row][kept] = lists->likely[row][i];
        lists->bounds[row][kept] = bound;
        kept += !(bound < lists->bars[row] - 2 * KC_SCREEN_SLACK);
    }
    lists->counts[row] = kept;
}

/* `unit` is scratch space for the source's terms. Its zeros cover the padding. */
static void refine_list(const kc_gene_table *table, kc_best_request request, int row, kc_lane *unit,
                        kc_cpu_shortlists *lists)
{
    enum { ABREAST = 32 / KC_LANES };
    const kc_job *job = &table->job;
    const kc_gene *x = kc_gene_table_gene(table, request.first + row);
    const float *values = KC_GENE_ARRAY(float, x, job->at_values);
    int count = lists->counts[row];
    for (int s = 0; s < 32 * job->mask_words; s++)
        kc_lane_at(unit[s / KC_LANES], s % KC_LANES) =
            s < job->samples ? (values[s] - x->mean) * x->per_length : 0;
    for (int i = 0; i < count; i++) {
        const kc_gene *y = kc_gene_table_gene(table, lists->targets[row][i]),
                      *coming =
                          kc_gene_table_gene(table, lists->targets[row][KC_MIN(i + 3, count - 1)]);
        kc_lane sums[ABREAST] = {0}, some;
        if (lists->likely[row][i] > lists->bars[row] + SURELY_KEPT)
            continue;
        __builtin_prefetch(coming);
        for (int w = 0; w < job->mask_words; w++) {
            __builtin_prefetch(KC_GENE_ARRAY(float, coming, job->at_values) + 32 * w);
            __builtin_prefetch(KC_GENE_ARRAY(float, coming, job->at_values) + 32 * w + 16);
            UNROLL
            for (int n = 0; n < ABREAST; n++) {
                memcpy(&some, KC_GENE_ARRAY(float, y, job->at_values) + 32 * w + n * KC_LANES,
                       sizeof some);
                sums[n] = kc_fma(unit[w * ABREAST + n], some - y->mean, sums[n]);
            }
        }
        float product = 0;
        UNROLL
        for (int n = 1; n < ABREAST; n++)
            sums[0] += sums[n];
        for (int lane = 0; lane < KC_LANES; lane++)
            product += kc_lane_at(sums[0], lane);
        kc_shortlist_refine(x, y, product, request.sign, &lists->likely[row][i],
                            &lists->bounds[row][i]);
    }
    lists->bars[row] = raised_bar(lists->likely[row], count, request.wanted, lists->bars[row]);
    cut_list(lists, row);
}

static void shortlist_block(const kc_gene_table *table, kc_best_request request, void *spare,
                            kc_cpu_shortlists *lists)
{
    int rows = request.end - request.first;
    fill_bars(lists->bars, rows, NULL, table->job.least_r);
    for (int left = kc_shortlist_rounds(table->genes); left-- > 0;) {
        kc_shortlist_round round = kc_shortlist_round_of(left, request.wanted, request.sign);
        kc_block block = {request.first, request.end, 0, table->genes / round.stride};
        memset(lists->counts, 0, sizeof lists->counts);
        if (table->screen == KC_SCREEN_MASKED)
            screen_tiles(table, block, true, lists->bars, round, spare, NULL, lists);
        else
            screen_tiles(table, block, false, lists->bars, round, spare, NULL, lists);
        for (int row = 0; row < rows; row++)
            lists->bars[row] =
                raised_bar(lists->likely[row], KC_MIN(lists->counts[row], KC_SHORTLIST_ROOM),
                           round.wanted, lists->bars[row]);
    }
    for (int row = 0; row < rows; row++) {
        if (lists->counts[row] >= KC_SHORTLIST_ROOM)
            continue;
        cut_list(lists, row);
        if (kc_shortlist_can_refine(&table->job, table->screen == KC_SCREEN_MASKED))
            refine_list(table, request, row, spare, lists);
    }
}

#endif
