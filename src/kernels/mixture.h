/* The E step, fused with the sums that the M step needs. `count` is the number of components;
 * where it is a constant the loops unroll and a GPU keeps the whole fit in registers. */
#ifndef KC_KERNELS_MIXTURE_H
#define KC_KERNELS_MIXTURE_H

#include "kernels/component.h"
#include "kernels/view.h"

/* Samples worked on side by side. Sums take them in order, so this changes only the speed. */
#define KC_ABREAST (KC_LANES == 1 ? 1 : KC_FETCH)

/* Posteriors stop at 2^-60, clear of the subnormals, where CPUs are slow. */
#define KC_LEAST_EXPONENT (-60.0f)

/* Samples whose normalisers, each under 64, can be multiplied with no overflow. */
#define KC_RUN 16

/* A log2-likelihood under way: the sum of each sample's shift, and the product of its normaliser.
 * The shift is one more than the largest log2 density, which keeps kc_fraction exact. */
typedef struct {
    kc_lane shifts, run_shifts, product, exponent;
} kc_likelihood;

KC_INLINE kc_likelihood kc_likelihood_start(void)
{
    kc_likelihood likelihood;
    likelihood.shifts = likelihood.run_shifts = likelihood.exponent = kc_splat(0.0f);
    likelihood.product = kc_splat(1.0f);
    return likelihood;
}

KC_INLINE void kc_likelihood_end_run(kc_likelihood *likelihood)
{
    likelihood->shifts = likelihood->shifts + likelihood->run_shifts;
    likelihood->run_shifts = kc_splat(0.0f);
    likelihood->exponent = likelihood->exponent + kc_exponent(likelihood->product);
    likelihood->product = kc_mantissa(likelihood->product);
}

KC_INLINE kc_lane kc_likelihood_total(const kc_likelihood *likelihood)
{
    return likelihood->shifts + (likelihood->exponent + kc_log2(likelihood->product));
}

/* Posteriors of KC_ABREAST samples, from number `first` of those fetched. Sample i's point for
 * component k is points[k * KC_ABREAST + i]; an unusable sample gets weights of 0. */
KC_INLINE void kc_mixture_expect(const kc_component *parts, int count, const kc_samples *samples,
                                 int first, kc_point *points, kc_likelihood *likelihood)
{
    kc_lane shift[KC_ABREAST] = {kc_splat(0.0f)}, total[KC_ABREAST] = {kc_splat(0.0f)};
    KC_UNROLL
    for (int k = 0; k < count; k++) {
        KC_UNROLL
        for (int i = 0; i < KC_ABREAST; i++) {
            kc_point point =
                kc_component_locate(&parts[k], samples->x[first + i], samples->y[first + i]);
            points[k * KC_ABREAST + i] = point;
            shift[i] = k == 0 ? point.weight : (kc_lane)kc_max(shift[i], point.weight);
        }
    }
    KC_UNROLL
    for (int i = 0; i < KC_ABREAST; i++)
        shift[i] = shift[i] + kc_splat(1.0f);
    KC_UNROLL
    for (int k = 0; k < count; k++) {
        KC_UNROLL
        for (int i = 0; i < KC_ABREAST; i++) {
            kc_point *point = &points[k * KC_ABREAST + i];
            point->weight = kc_exp2(kc_max(point->weight - shift[i], kc_splat(KC_LEAST_EXPONENT)));
            total[i] = k == 0 ? point->weight : total[i] + point->weight;
        }
    }
    KC_UNROLL
    for (int i = 0; i < KC_ABREAST; i++) {
        kc_lane_mask usable = kc_bit_is_set(samples->usable, first + i);
        kc_lane share = kc_reciprocal(total[i]);
        share = kc_select(usable, share, kc_splat(0.0f));
        likelihood->run_shifts = kc_add_where(usable, likelihood->run_shifts, shift[i]);
        likelihood->product =
            kc_select(usable, likelihood->product * total[i], likelihood->product);
        KC_UNROLL
        for (int k = 0; k < count; k++)
            points[k * KC_ABREAST + i].weight = points[k * KC_ABREAST + i].weight * share;
    }
}

/* One pass over the samples. It fills `sums`, one for each component, only if asked to. */
KC_INLINE kc_likelihood kc_mixture_pass(const kc_job *job, const kc_view *view,
                                        const kc_component *parts, int count, kc_sums *sums,
                                        bool with_sums)
{
    kc_likelihood likelihood = kc_likelihood_start();
    kc_point points[KC_MAX_CLUSTERS * KC_ABREAST];
    kc_samples samples;
    int summed = with_sums ? count : 0;
    KC_UNROLL
    for (int k = 0; k < summed; k++)
        sums[k] = kc_sums_zero();
    samples.usable = kc_view_usable(view, 0);
    KC_NO_UNROLL
    for (int s = 0; s < job->samples; s += KC_FETCH) {
        kc_view_advance(view, s, &samples);
        KC_UNROLL
        for (int first = 0; first < KC_FETCH; first += KC_ABREAST) {
            kc_mixture_expect(parts, count, &samples, first, points, &likelihood);
            KC_UNROLL
            for (int k = 0; k < summed; k++) {
                KC_UNROLL
                for (int i = 0; i < KC_ABREAST; i++)
                    kc_sums_add(&sums[k], points[k * KC_ABREAST + i]);
            }
        }
        if ((s + KC_FETCH) % KC_RUN == 0)
            kc_likelihood_end_run(&likelihood);
    }
    kc_likelihood_end_run(&likelihood);
    return likelihood;
}

#endif
