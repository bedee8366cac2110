/* The split model's start: the fit for K - 1, with its widest component cut in two. */
#ifndef KC_KERNELS_SPLIT_H
#define KC_KERNELS_SPLIT_H

#include "kernels/mixture.h"

enum { KC_CUT_MAIN_AXIS, KC_CUT_OTHER_AXIS, KC_CUT_QUADRANTS, KC_CUTS };

/* Each half also gets this share of its parent, so that an empty half is still a Gaussian. */
#define KC_INHERITANCE 0x1p-12f

/* log2 of weight times trace, less a constant. The covariance is the inverse of A'A, where A is
 * the whitening map, so its trace is |A|^2 / det(A)^2. */
KC_INLINE kc_lane kc_split_width(const kc_component *part)
{
    kc_lane determinant = part->a * part->c;
    kc_lane norm = kc_fma(part->a, part->a, kc_fma(part->b, part->b, part->c * part->c));
    return kc_fma(kc_splat(-3.0f), kc_log2(determinant), part->peak + kc_log2(norm));
}

KC_INLINE void kc_split_move_widest_last(kc_component *parts, int count)
{
    kc_lane widest = kc_split_width(&parts[count - 1]);
    KC_UNROLL
    for (int k = 0; k < count - 1; k++) {
        kc_lane width = kc_split_width(&parts[k]);
        kc_lane_mask wider = kc_less(widest, width);
        kc_component other = parts[k];
        parts[k] = kc_component_select(wider, parts[count - 1], other);
        parts[count - 1] = kc_component_select(wider, other, parts[count - 1]);
        widest = kc_max(widest, width);
    }
}

/* A vector along the main axis. The covariance is a multiple of [c^2, -bc; -bc, a^2 + b^2]. */
KC_INLINE void kc_split_main_axis(const kc_component *part, kc_lane *x, kc_lane *y)
{
    kc_lane xy = -(part->b * part->c);
    kc_lane gap =
        kc_splat(0.5f) * (part->c * part->c - kc_fma(part->a, part->a, part->b * part->b));
    /* The last term gives a round component an axis too. */
    kc_lane major = kc_abs(gap) + kc_sqrt(kc_fma(gap, gap, xy * xy)) + kc_splat(0x1p-60f);
    kc_lane_mask upright = kc_less(gap, kc_splat(0.0f));
    *x = kc_select(upright, xy, major);
    *y = kc_select(upright, major, xy);
}

KC_INLINE void kc_split_add_side(kc_sums *sums, kc_point point, kc_lane side)
{
    point.weight = kc_select(kc_less(kc_splat(0.0f), side), point.weight, kc_splat(0.0f));
    kc_sums_add(sums, point);
}

/* The last component's sums: over all samples, and over those on the positive side of each cut. */
KC_INLINE kc_sums kc_split_measure(const kc_job *job, const kc_view *view,
                                   const kc_component *parts, int count, kc_sums *sides)
{
    kc_lane mean_x, mean_y, axis_x, axis_y;
    kc_component_mean(&parts[count - 1], &mean_x, &mean_y);
    kc_split_main_axis(&parts[count - 1], &axis_x, &axis_y);
    kc_sums whole = kc_sums_zero();
    sides[KC_CUT_MAIN_AXIS] = sides[KC_CUT_OTHER_AXIS] = sides[KC_CUT_QUADRANTS] = whole;
    kc_point points[KC_MAX_CLUSTERS * KC_ABREAST];
    kc_samples samples;
    samples.usable = kc_view_usable(view, 0);
    KC_NO_UNROLL
    for (int s = 0; s < job->samples; s += KC_FETCH) {
        kc_view_advance(view, s, &samples);
        KC_UNROLL
        for (int first = 0; first < KC_FETCH; first += KC_ABREAST) {
            kc_likelihood unused = kc_likelihood_start();
            kc_mixture_expect(parts, count, &samples, first, points, &unused);
            KC_UNROLL
            for (int i = 0; i < KC_ABREAST; i++) {
                kc_point point = points[(count - 1) * KC_ABREAST + i];
                kc_lane dx = samples.x[first + i] - mean_x, dy = samples.y[first + i] - mean_y;
                kc_sums_add(&whole, point);
                kc_split_add_side(&sides[KC_CUT_MAIN_AXIS], point, kc_fma(axis_x, dx, axis_y * dy));
                kc_split_add_side(&sides[KC_CUT_OTHER_AXIS], point,
                                  kc_fma(-axis_y, dx, axis_x * dy));
                kc_split_add_side(&sides[KC_CUT_QUADRANTS], point, dx * dy);
            }
        }
    }
    return whole;
}

KC_INLINE kc_sums kc_split_other_side(kc_sums whole, const kc_sums *side)
{
    whole.mass = kc_max(whole.mass - side->mass, kc_splat(0.0f));
    whole.u = whole.u - side->u;
    whole.v = whole.v - side->v;
    whole.uu = whole.uu - side->uu;
    whole.uv = whole.uv - side->uv;
    whole.vv = whole.vv - side->vv;
    return whole;
}

KC_INLINE kc_component kc_split_half(kc_component parent, kc_sums side, kc_lane parent_mass,
                                     kc_lane per_sample)
{
    kc_lane inherited = kc_splat(KC_INHERITANCE) * parent_mass;
    side.mass = side.mass + inherited;
    side.uu = kc_fma(kc_splat(KC_WHITE_VARIANCE), inherited, side.uu);
    side.vv = kc_fma(kc_splat(KC_WHITE_VARIANCE), inherited, side.vv);
    kc_component_update(&parent, &side, per_sample, KC_VARIANCE_FLOOR);
    return parent;
}

/* Turns `count` - 1 fitted components into the likeliest of the three starts for `count`. */
KC_INLINE void kc_split(const kc_job *job, const kc_view *view, kc_component *parts, int count,
                        kc_lane per_sample)
{
    kc_sums sides[KC_CUTS];
    kc_split_move_widest_last(parts, count - 1);
    kc_sums whole = kc_split_measure(job, view, parts, count - 1, sides);
    kc_component parent = parts[count - 2], best_first = parent, best_second = parent;
    kc_lane best = kc_splat(-KC_INFINITY);
    KC_NO_UNROLL
    for (int cut = 0; cut < KC_CUTS; cut++) {
        parts[count - 2] = kc_split_half(parent, sides[cut], whole.mass, per_sample);
        parts[count - 1] =
            kc_split_half(parent, kc_split_other_side(whole, &sides[cut]), whole.mass, per_sample);
        kc_likelihood pass = kc_mixture_pass(job, view, parts, count, sides, false);
        kc_lane likelihood = kc_likelihood_total(&pass);
        kc_lane_mask better = kc_less(best, likelihood);
        best_first = kc_component_select(better, parts[count - 2], best_first);
        best_second = kc_component_select(better, parts[count - 1], best_second);
        best = kc_max(best, likelihood);
    }
    parts[count - 2] = best_first;
    parts[count - 1] = best_second;
}

#endif
