/* The screen: a proof, from integer products, that a pair's |r| is below mincorr.
 *
 * Each gene's values (or ranks) over its core are centred, scaled and rounded to whole levels in
 * [-63, 63]. The length E of what rounding lost is known, so on any samples the true centred vector
 * is within an angle asin(E / |levels|) of the centred levels. Turning by an angle raises a cosine
 * by no more than the angle's sine, and the sine of a sum is at most the sum of the sines, so
 *
 *     |r| <= |r of the levels| + Ex / |levels of x| + Ey / |levels of y|
 *
 * Whether a sample near a fence is an outlier depends on the partner's gaps. Such doubtful samples
 * are left out of the core, and the bar is lowered by the most that they could add to |r|.
 * kincc-spec(7) has the whole argument, and accounts for the rounding below. */
#ifndef KC_KERNELS_SCREEN_H
#define KC_KERNELS_SCREEN_H

#include "kernels/job.h"
#include "kernels/lane.h"

#define KC_TOP_LEVEL 63
#define KC_SQUARE_SHIFT 5     /* a level's square, shifted down so far, fits a signed byte */
#define KC_LEVEL_PADDING 64   /* a gene's levels are padded with zeros to a multiple of this */
#define KC_ANGLE_FACTOR 1.01f /* room for rounding */
#define KC_SCREEN_SLACK 1e-4f

/* A gene as three vectors of bytes, each 0 outside its core. */
enum { KC_PLANE_LEVELS, KC_PLANE_SQUARES, KC_PLANE_CORE, KC_PLANES };

KC_INLINE int kc_screen_square(int level)
{
    return (unsigned short)(level * level) >> KC_SQUARE_SHIFT;
}

/* The masked products: the sums over the samples in both cores. */
enum { KC_SUM_XY, KC_SUM_X, KC_SUM_Y, KC_SUM_XX, KC_SUM_YY, KC_SUM_COUNT, KC_PRODUCTS };

KC_INLINE int kc_screen_plane_of_x(int product)
{
    return product <= KC_SUM_X    ? KC_PLANE_LEVELS
           : product == KC_SUM_XX ? KC_PLANE_SQUARES
                                  : KC_PLANE_CORE;
}

KC_INLINE int kc_screen_plane_of_y(int product)
{
    return product == KC_SUM_XY || product == KC_SUM_Y ? KC_PLANE_LEVELS
           : product == KC_SUM_YY                      ? KC_PLANE_SQUARES
                                                       : KC_PLANE_CORE;
}

/* The screen's fields of a kc_gene, in lanes. */
typedef struct {
    kc_lane core, norm, error, rank_step, doubtful, doubtful_squares;
} kc_screen_gene;

KC_INLINE kc_screen_gene kc_screen_gene_of(KC_GLOBAL const kc_gene *gene)
{
    kc_screen_gene lanes;
    lanes.core = kc_splat((float)gene->core);
    lanes.norm = kc_splat(gene->level_norm);
    lanes.error = kc_splat(gene->level_error);
    lanes.rank_step = kc_splat(gene->rank_step);
    lanes.doubtful = kc_splat(gene->doubtful);
    lanes.doubtful_squares = kc_splat(gene->doubtful_squares);
    return lanes;
}

KC_INLINE void kc_screen_gene_load(kc_screen_gene *lanes, int lane, KC_GLOBAL const kc_gene *gene)
{
    kc_lane_at(lanes->core, lane) = (float)gene->core;
    kc_lane_at(lanes->norm, lane) = gene->level_norm;
    kc_lane_at(lanes->error, lane) = gene->level_error;
    kc_lane_at(lanes->rank_step, lane) = gene->rank_step;
    kc_lane_at(lanes->doubtful, lane) = gene->doubtful;
    kc_lane_at(lanes->doubtful_squares, lane) = gene->doubtful_squares;
}

/* What the bound is made of, for some pairs. */
typedef struct {
    kc_lane product, norm_x, error_x, norm_y, error_y;
    kc_lane sway;    /* the most that doubtful samples could add */
    kc_lane lengths; /* the likeliest product of the true norms, squared */
} kc_screen_terms;

/* Where every core is complete, one product is enough. */
KC_INLINE kc_screen_terms kc_screen_complete(kc_lane xy, const kc_screen_gene *x,
                                             const kc_screen_gene *y)
{
    kc_lane norms = x->norm * y->norm;
    kc_screen_terms terms = {xy,       x->norm,        x->error,     y->norm,
                             y->error, kc_splat(0.0f), norms * norms};
    return terms;
}

/* At most the length of the centred levels on the pair's samples; the squares were rounded down. */
KC_INLINE kc_lane kc_screen_least_norm(kc_lane sum, kc_lane squares, kc_lane per_sample)
{
    kc_lane spread = kc_splat((1 << KC_SQUARE_SHIFT) * 0.9999f) * squares - sum * sum * per_sample;
    return kc_sqrt(kc_max(spread, kc_splat(0.0f)));
}

/* Losing or gaining m samples moves every rank by the same amount, give or take m / 2. */
KC_INLINE kc_lane kc_screen_error(const kc_screen_gene *gene, kc_lane count, kc_lane doubtful,
                                  kc_lane root_count)
{
    return kc_fma(kc_splat(0.5f) * gene->rank_step * (gene->core - count + doubtful), root_count,
                  gene->error);
}

/* At least the share of the gene's length that the pair's doubtful samples could make up, where
 * `length` is at most that of the others and `mean` is their levels'. */
KC_INLINE kc_lane kc_screen_sway(const kc_job *job, const kc_screen_gene *gene, kc_lane doubtful,
                                 kc_lane count, kc_lane mean, kc_lane length)
{
    kc_lane root = kc_sqrt(doubtful), added;
    if (job->at_ties)
        added = root * gene->rank_step * kc_fma(kc_splat(0.5f), count, doubtful);
    else
        added = kc_sqrt(kc_fma(kc_splat(KC_TOP_LEVEL * KC_TOP_LEVEL), doubtful - gene->doubtful,
                               gene->doubtful_squares)) +
                root * (kc_abs(mean) + kc_splat(0.5f));
    length = kc_max(length, kc_splat(0.0f));
    return kc_splat(1.001f) * added / kc_sqrt(kc_fma(added, added, length * length));
}

/* Where cores have gaps, from the KC_PRODUCTS sums. */
KC_INLINE kc_screen_terms kc_screen_masked(const kc_job *job, const kc_lane *sums,
                                           const kc_screen_gene *x, const kc_screen_gene *y)
{
    kc_lane count = kc_max(sums[KC_SUM_COUNT], kc_splat(1.0f)),
            doubtful = x->doubtful + y->doubtful;
    kc_lane per_sample = kc_splat(1.0f) / count, root_count = kc_sqrt(count);
    kc_lane norm_x = kc_screen_least_norm(sums[KC_SUM_X], sums[KC_SUM_XX], per_sample);
    kc_lane norm_y = kc_screen_least_norm(sums[KC_SUM_Y], sums[KC_SUM_YY], per_sample);
    kc_lane error_x = kc_screen_error(x, sums[KC_SUM_COUNT], doubtful, root_count);
    kc_lane error_y = kc_screen_error(y, sums[KC_SUM_COUNT], doubtful, root_count);
    kc_lane sway = kc_splat(0.0f), lost = kc_splat(1 << (KC_SQUARE_SHIFT - 1)) * count;
    if (job->most_gaps > 0)
        sway =
            kc_screen_sway(job, x, doubtful, count, sums[KC_SUM_X] * per_sample, norm_x - error_x) *
            kc_screen_sway(job, y, doubtful, count, sums[KC_SUM_Y] * per_sample, norm_y - error_y);
    kc_screen_terms terms = {sums[KC_SUM_XY] - sums[KC_SUM_X] * sums[KC_SUM_Y] * per_sample,
                             norm_x,
                             error_x,
                             norm_y,
                             error_y,
                             sway,
                             kc_fma(norm_x, norm_x, lost) * kc_fma(norm_y, norm_y, lost)};
    return terms;
}

/* The product as it counts towards r of one sign, or with 0, of either. */
KC_INLINE kc_lane kc_screen_toward(const kc_screen_terms *terms, int sign)
{
    return sign ? kc_max(kc_splat((float)sign) * terms->product, kc_splat(0.0f))
                : kc_abs(terms->product);
}

/* The lanes that cannot reach the bar: the bound above, times both lengths. A NaN anywhere rules
 * nothing out. */
KC_INLINE kc_word kc_screen_is_weak(const kc_screen_terms *terms, kc_lane product, kc_lane bar,
                                    bool sways)
{
    kc_lane angle = kc_splat(KC_ANGLE_FACTOR), sway = terms->sway;
    bar = bar - kc_splat(KC_SCREEN_SLACK);
    if (sways)
        bar = kc_select(kc_less(sway, bar), (bar - sway) / (kc_splat(1.0f) - sway), kc_splat(0.0f));
    kc_lane room_x = bar * terms->norm_x - angle * terms->error_x;
    kc_lane room = kc_fma(room_x, terms->norm_y, -(angle * terms->error_y) * terms->norm_x);
    return kc_mask_bits(kc_less(product, room));
}

/* The same bound as a number, from which the slack is still to be taken. It may be NaN. */
KC_INLINE kc_lane kc_screen_bound(const kc_screen_terms *terms, kc_lane product)
{
    kc_lane errors = kc_fma(terms->error_x, terms->norm_y, terms->error_y * terms->norm_x);
    kc_lane bound =
        kc_fma(kc_splat(KC_ANGLE_FACTOR), errors, product) / (terms->norm_x * terms->norm_y);
    return kc_select(kc_less(bound, kc_splat(1.0f)),
                     kc_fma(terms->sway, kc_splat(1.0f) - bound, bound), bound);
}

#endif
