/* One Gaussian of a mixture, and its M step.
 *
 * A component is kept as the map that whitens it, u = a x + u0 and v = b x + c y + v0, scaled so
 * that its weighted density is 2^(peak - u^2 - v^2). Sums are taken over u and v, and so are
 * centred on the previous mean; the M step whitens those sums and composes the two maps. */
#ifndef KC_KERNELS_COMPONENT_H
#define KC_KERNELS_COMPONENT_H

#include "kernels/job.h"
#include "kernels/maths.h"

#define KC_WHITE_VARIANCE 0.721347520f /* of u and of v: log2(e) / 2 */
#define KC_WHITE_SPREAD 0.849321800f   /* its square root */
#define KC_LOG2_AREA 2.18026250f       /* log2(2 pi KC_WHITE_VARIANCE) */
#define KC_VARIANCE_FLOOR 1e-3f        /* the split model's, in standardised units */

/* A variance is singular under this share of its uncentred moment, or under this size. */
#define KC_SINGULAR_SHARE 0x1p-22f
#define KC_SINGULAR_VARIANCE 0x1p-40f

typedef struct {
    kc_lane a, u0, b, c, v0, peak;
} kc_component;

/* Over the samples, each weighted by its posterior. */
typedef struct {
    kc_lane mass, u, v, uu, uv, vv;
} kc_sums;

/* Where a sample lies for one component, and first its log2 density there, then its posterior. */
typedef struct {
    kc_lane u, v, weight;
} kc_point;

KC_INLINE kc_point kc_component_locate(const kc_component *part, kc_lane x, kc_lane y)
{
    kc_point point;
    point.u = kc_fma(part->a, x, part->u0);
    point.v = kc_fma(part->c, y, kc_fma(part->b, x, part->v0));
    point.weight = kc_fma(-point.v, point.v, kc_fma(-point.u, point.u, part->peak));
    return point;
}

KC_INLINE void kc_component_mean(const kc_component *part, kc_lane *x, kc_lane *y)
{
    *x = -part->u0 / part->a;
    *y = -kc_fma(part->b, *x, part->v0) / part->c;
}

KC_INLINE void kc_component_weigh(kc_component *part, kc_lane share)
{
    part->peak = kc_log2(share * part->a * part->c) - kc_splat(KC_LOG2_AREA);
}

/* Centred on (x, y), with these standard deviations and no correlation. */
KC_INLINE kc_component kc_component_upright(kc_lane x, kc_lane y, kc_lane inverse_spread_x,
                                            kc_lane inverse_spread_y, kc_lane share)
{
    kc_component part;
    part.a = kc_splat(KC_WHITE_SPREAD) * inverse_spread_x;
    part.b = kc_splat(0.0f);
    part.c = kc_splat(KC_WHITE_SPREAD) * inverse_spread_y;
    part.u0 = -(part.a * x);
    part.v0 = -(part.c * y);
    kc_component_weigh(&part, share);
    return part;
}

KC_INLINE kc_component kc_component_select(kc_lane_mask mask, kc_component chosen,
                                           kc_component other)
{
    other.a = kc_select(mask, chosen.a, other.a);
    other.u0 = kc_select(mask, chosen.u0, other.u0);
    other.b = kc_select(mask, chosen.b, other.b);
    other.c = kc_select(mask, chosen.c, other.c);
    other.v0 = kc_select(mask, chosen.v0, other.v0);
    other.peak = kc_select(mask, chosen.peak, other.peak);
    return other;
}

/* Between one lane and place number `k` of a list of components in a pair's state. */
KC_INLINE void kc_component_load(kc_component *part, int lane, KC_GLOBAL const kc_word *list, int k)
{
    KC_GLOBAL const kc_word *words = &KC_AT(list, k * KC_COMPONENT_WORDS);
    kc_lane_at(part->a, lane) = kc_as_float(KC_AT(words, 0));
    kc_lane_at(part->u0, lane) = kc_as_float(KC_AT(words, 1));
    kc_lane_at(part->b, lane) = kc_as_float(KC_AT(words, 2));
    kc_lane_at(part->c, lane) = kc_as_float(KC_AT(words, 3));
    kc_lane_at(part->v0, lane) = kc_as_float(KC_AT(words, 4));
    kc_lane_at(part->peak, lane) = kc_as_float(KC_AT(words, 5));
}

KC_INLINE void kc_component_store(const kc_component *part, int lane, KC_GLOBAL kc_word *list,
                                  int k)
{
    KC_GLOBAL kc_word *words = &KC_AT(list, k * KC_COMPONENT_WORDS);
    KC_AT(words, 0) = kc_as_word(kc_lane_at(part->a, lane));
    KC_AT(words, 1) = kc_as_word(kc_lane_at(part->u0, lane));
    KC_AT(words, 2) = kc_as_word(kc_lane_at(part->b, lane));
    KC_AT(words, 3) = kc_as_word(kc_lane_at(part->c, lane));
    KC_AT(words, 4) = kc_as_word(kc_lane_at(part->v0, lane));
    KC_AT(words, 5) = kc_as_word(kc_lane_at(part->peak, lane));
}

KC_INLINE kc_sums kc_sums_zero(void)
{
    kc_sums sums;
    sums.mass = sums.u = sums.v = sums.uu = sums.uv = sums.vv = kc_splat(0.0f);
    return sums;
}

KC_INLINE void kc_sums_add(kc_sums *sums, kc_point point)
{
    kc_lane u = point.weight * point.u, v = point.weight * point.v;
    sums->mass = sums->mass + point.weight;
    sums->u = sums->u + u;
    sums->v = sums->v + v;
    sums->uu = kc_fma(u, point.u, sums->uu);
    sums->uv = kc_fma(u, point.v, sums->uv);
    sums->vv = kc_fma(v, point.v, sums->vv);
}

/* The M step. `ridge` is added to the diagonal of the covariance. Returns the bits of the lanes
 * where it is singular, which cannot happen with the split model's ridge. */
KC_INLINE kc_word kc_component_update(kc_component *part, const kc_sums *sums, kc_lane per_sample,
                                      float ridge)
{
    kc_lane per_mass = kc_splat(1.0f) / sums->mass;
    kc_lane mean_u = sums->u * per_mass, mean_v = sums->v * per_mass;
    kc_lane raw_uu = sums->uu * per_mass, raw_vv = sums->vv * per_mass;
    kc_lane aa = part->a * part->a, cc = part->c * part->c, floor_term = kc_splat(ridge);
    kc_lane uu = kc_fma(floor_term, aa, kc_fma(-mean_u, mean_u, raw_uu));
    kc_lane uv =
        kc_fma(floor_term, part->a * part->b, kc_fma(-mean_u, mean_v, sums->uv * per_mass));
    kc_lane vv = kc_fma(floor_term, kc_fma(part->b, part->b, cc), kc_fma(-mean_v, mean_v, raw_vv));

    /* Rounding must not take a variance below the ridge. With no ridge, one that is lost in the
     * rounding is singular. */
    kc_lane least = kc_splat(ridge > 0 ? ridge : KC_SINGULAR_VARIANCE);
    kc_lane noise = kc_splat(KC_SINGULAR_SHARE);
    kc_lane least_uu = kc_max(least * aa, noise * raw_uu);
    kc_word singular = kc_mask_bits(kc_less(uu, least_uu));
    uu = kc_max(uu, least_uu);
    kc_lane per_uu = kc_splat(1.0f) / uu, slope = uv * per_uu;
    kc_lane rest = kc_fma(-slope, uv, vv); /* the variance of v given u */
    kc_lane least_rest = kc_max(least * cc, noise * raw_vv);
    singular |= kc_mask_bits(kc_less(rest, least_rest));
    rest = kc_max(rest, least_rest);

    kc_lane stretch_u = kc_sqrt(kc_splat(KC_WHITE_VARIANCE) * per_uu);
    kc_lane stretch_v = kc_sqrt(kc_splat(KC_WHITE_VARIANCE) / rest);
    kc_lane u0 = part->u0 - mean_u;
    part->v0 = stretch_v * kc_fma(-slope, u0, part->v0 - mean_v);
    part->b = stretch_v * kc_fma(-slope, part->a, part->b);
    part->c = stretch_v * part->c;
    part->u0 = stretch_u * u0;
    part->a = stretch_u * part->a;
    kc_component_weigh(part, sums->mass * per_sample);
    return ridge > 0 ? 0 : singular;
}

#endif
