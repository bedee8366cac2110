/* The screen's integer products on one core. The sources of a block are packed into lanes once,
 * and each target's bytes are broadcast against them, four samples at a time.
 *
 * The including file defines dot_four(sums, unsigned_bytes, signed_bytes). As one side must be
 * unsigned, the sources' levels are raised by LIFT, and what that adds is taken off again. */
#ifndef KC_CPU_SCREEN_H
#define KC_CPU_SCREEN_H

#include "cpu/kernels.h"
#include "kernels/screen.h"

typedef int lane_ints __attribute__((vector_size(sizeof(kc_lane))));

/* Independent sums in flight, to cover the latency of a product. */
enum { LIFT = KC_TOP_LEVEL + 1, GROUPS_ABREAST = 8, MASKED_ABREAST = KC_LANES / 8 };

typedef struct {
    int quads, groups;     /* of samples; of KC_LANES sources */
    lane_ints *planes;     /* by group, then quad, then plane */
    kc_screen_gene *genes; /* by group */
    signed char *target;   /* by plane */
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
KC_INLINE packed_block pack_sources(const kc_table *table, kc_block block, int planes, int abreast,
                                    void *spare)
{
    int length = KC_ROUND_UP(table->job.samples, KC_LEVEL_PADDING);
    int rows = block.source_end - block.source_begin;
    packed_block packed = {.quads = KC_DIVIDE_UP(table->job.samples, 4), .genes = spare};
    packed.groups = KC_ROUND_UP(KC_DIVIDE_UP(rows, KC_LANES), abreast);
    packed.target = (signed char *)(packed.genes + packed.groups);
    packed.planes = (lane_ints *)(packed.target + KC_PLANES * length);
    for (int row = 0; row < packed.groups * KC_LANES; row++) {
        const kc_gene *gene = kc_layout_gene(table, block.source_begin + KC_MIN(row, rows - 1));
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
    return __builtin_convertvector(sums - LIFT * lifted, kc_lane);
}

KC_INLINE void mark_survivors(kc_block block, int group, int target, kc_word weak, kc_word *bitmap)
{
    int column = target - block.target_begin;
    KC_FOR_LANES (lane, KC_ALL_LANES & ~weak) {
        int row = group * KC_LANES + lane;
        if (row < block.source_end - block.source_begin)
            bitmap[row * kc_block_words(block) + column / 32] |= 1u << column % 32;
    }
}

KC_INLINE void screen_complete(const kc_table *table, kc_block block, void *spare, kc_word *bitmap,
                               int abreast)
{
    const kc_job *job = &table->job;
    packed_block packed = pack_sources(table, block, 1, abreast, spare);
    int length = KC_ROUND_UP(job->samples, KC_LEVEL_PADDING);
    for (int target = block.target_begin; target < block.target_end; target++) {
        const kc_gene *gene = kc_layout_gene(table, target);
        kc_screen_gene y = kc_screen_gene_of(gene);
        int level_sum = expand_planes(job, gene, 1, length, packed.target);
        for (int first = 0; first < packed.groups; first += abreast) {
            lane_ints sums[GROUPS_ABREAST] = {0};
            const lane_ints *x = packed.planes + first * packed.quads;
            for (int quad = 0; quad < packed.quads; quad++) {
                lane_ints levels = broadcast_quad(packed.target + 4 * quad);
#pragma GCC unroll 8
                for (int g = 0; g < abreast; g++)
                    sums[g] = dot_four(sums[g], x[g * packed.quads + quad], levels);
            }
#pragma GCC unroll 8
            for (int g = 0; g < abreast; g++)
                mark_survivors(block, first + g, target,
                               kc_screen_complete(job, lower_to_float(sums[g], level_sum),
                                                  &packed.genes[first + g], &y),
                               bitmap);
        }
    }
}

KC_INLINE void masked_products(const packed_block *packed, int first, int length,
                               lane_ints (*sums)[KC_PRODUCTS])
{
    for (int quad = 0; quad < packed->quads; quad++) {
        KC_UNROLL
        for (int g = 0; g < MASKED_ABREAST; g++) {
            const lane_ints *x = packed->planes + ((first + g) * packed->quads + quad) * KC_PLANES;
#pragma GCC unroll 6
            for (int p = 0; p < KC_PRODUCTS; p++)
                sums[g][p] = dot_four(
                    sums[g][p], x[kc_screen_plane_of_x(p)],
                    broadcast_quad(packed->target + kc_screen_plane_of_y(p) * length + 4 * quad));
        }
    }
}

KC_INLINE void screen_masked(const kc_table *table, kc_block block, void *spare, kc_word *bitmap)
{
    const kc_job *job = &table->job;
    packed_block packed = pack_sources(table, block, KC_PLANES, MASKED_ABREAST, spare);
    int length = KC_ROUND_UP(job->samples, KC_LEVEL_PADDING);
    for (int target = block.target_begin; target < block.target_end; target++) {
        const kc_gene *gene = kc_layout_gene(table, target);
        kc_screen_gene y = kc_screen_gene_of(gene);
        int lifted[KC_PRODUCTS] = {[KC_SUM_X] = gene->core};
        lifted[KC_SUM_XY] = expand_planes(job, gene, KC_PLANES, length, packed.target);
        for (int first = 0; first < packed.groups; first += MASKED_ABREAST) {
            lane_ints sums[MASKED_ABREAST][KC_PRODUCTS] = {0};
            masked_products(&packed, first, length, sums);
            KC_UNROLL
            for (int g = 0; g < MASKED_ABREAST; g++) {
                kc_lane products[KC_PRODUCTS];
#pragma GCC unroll 6
                for (int p = 0; p < KC_PRODUCTS; p++)
                    products[p] = lower_to_float(sums[g][p], lifted[p]);
                mark_survivors(block, first + g, target,
                               kc_screen_masked(job, products, &packed.genes[first + g], &y),
                               bitmap);
            }
        }
    }
}

KC_INLINE void screen_block(const kc_table *table, kc_block block, void *spare, kc_word *bitmap)
{
    if (table->screen == KC_SCREEN_MASKED)
        screen_masked(table, block, spare, bitmap);
    else if (block.source_end - block.source_begin > 2 * KC_LANES)
        screen_complete(table, block, spare, bitmap, GROUPS_ABREAST);
    else
        screen_complete(table, block, spare, bitmap, 2);
}

#endif
