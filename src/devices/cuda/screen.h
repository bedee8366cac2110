/* The screen on tensor cores. A warp multiplies its sources by its targets, 64 samples at a time,
 * while the next ones are on their way to shared memory. A sum's order is free, so each thread
 * takes 16 neighbouring bytes of a gene as its share of two products. */
#ifndef KC_DEVICES_CUDA_SCREEN_H
#define KC_DEVICES_CUDA_SCREEN_H

#include "devices/gpu/launch.h"

#include <cuda_pipeline.h>

enum { STAGES = 3, PIECES = KC_LEVEL_PADDING / 16 };

/* sums += x y, for 16 sources by 8 targets by 32 samples. `upper` is sources 0 to 7. */
KC_INLINE void multiply(int *sums, const kc_word *upper, const kc_word *lower, const kc_word *y)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "r"(y[0]), "r"(y[1]));
#elif __CUDA_ARCH__ >= 750
    KC_UNROLL
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(sums[i & 2]), "+r"(sums[(i & 2) + 1])
            : "r"(i & 2 ? lower[i & 1] : upper[i & 1]), "r"(y[i & 1]));
#else
    /* Volta's tensor cores have no integers. Four neighbouring threads hold a gene. */
    int lane = threadIdx.x % 32;
    KC_NO_UNROLL
    for (int share = 0; share < 4; share++) {
        KC_UNROLL
        for (int w = 0; w < 2; w++) {
            int x[] = {(int)__shfl_sync(~0u, upper[w], share, 4),
                       (int)__shfl_sync(~0u, lower[w], share, 4)};
            KC_UNROLL
            for (int side = 0; side < 2; side++) {
                int target = (int)__shfl_sync(~0u, y[w], 4 * (lane % 4 * 2 + side) + share);
                sums[side] = __dp4a(x[0], target, sums[side]);
                sums[2 + side] = __dp4a(x[1], target, sums[2 + side]);
            }
        }
    }
#endif
}

/* Sixteen samples of each of a gene's planes. */
template <bool masked> struct fragment {
    kc_word planes[masked ? KC_PLANES : 1][4];

    __device__ __forceinline__ void load(const kc_job *job, const kc_gene *gene, int first,
                                         const uint4 *levels)
    {
        kc_load_four(levels, planes[KC_PLANE_LEVELS]);
        if constexpr (masked) {
            kc_word core = KC_GENE_ARRAY(unsigned short, gene, job->at_core)[first / 16];
            KC_UNROLL
            for (int w = 0; w < 4; w++) {
                kc_word squares = 0;
                KC_UNROLL
                for (int shift = 0; shift < 32; shift += 8)
                    squares |= kc_screen_square((signed char)(planes[KC_PLANE_LEVELS][w] >> shift))
                               << shift;
                planes[KC_PLANE_SQUARES][w] = squares;
                planes[KC_PLANE_CORE][w] = (core >> 4 * w & 15) * 0x00204081u & 0x01010101u;
            }
        }
    }
};

/* A pair that may be strong. A warp gathers these in shared memory, and then its threads add them
 * to their shortlists together, as each addition waits long for its place. */
template <int products> struct hit {
    unsigned char row, column; /* within the warp's tile */
    int sums[products];
};

/* A warp's pairs: `rows` eights of sources by `columns` eights of targets. */
template <bool masked, int rows, int columns> struct warp_tile {
    static constexpr int products = masked ? KC_PRODUCTS : 1;
    const kc_launch &launch;
    const kc_word *genes;
    int first_row, first_column; /* within the block */
    int sums[rows / 2][columns][products][4];
    hit<products> *hits;
    int hit_count;

    /* Past the block's edge its last gene is repeated. */
    __device__ __forceinline__ const kc_gene *source(int row) const
    {
        return kc_gene_at(&launch.job, genes,
                          launch.first_source + min(first_row + row, launch.sources - 1));
    }

    __device__ __forceinline__ int place_of_target(int column) const
    {
        return launch.first_target +
               kc_shortlist_target(min(first_column + column, launch.targets - 1),
                                   launch.round.stride);
    }

    __device__ __forceinline__ const kc_gene *target(int column) const
    {
        return kc_gene_at(&launch.job, genes, place_of_target(column));
    }

    __device__ __forceinline__ void add_samples(int first, const uint4 *sources,
                                                const uint4 *targets)
    {
        int lane = threadIdx.x % 32, gene = lane / PIECES;
        first += 16 * (lane % PIECES);
        fragment<masked> x[rows];
        KC_UNROLL
        for (int i = 0; i < rows; i++)
            x[i].load(&launch.job, source(8 * i + gene), first, sources + 32 * i + lane);
        KC_UNROLL
        for (int j = 0; j < columns; j++) {
            fragment<masked> y;
            y.load(&launch.job, target(8 * j + gene), first, targets + 32 * j + lane);
            KC_UNROLL
            for (int n = 0; n < rows * products; n++) {
                int i = n % (rows / 2), p = n / (rows / 2) % products,
                    w = n / (rows / 2 * products) * 2;
                int plane = kc_screen_plane_of_x(p);
                multiply(sums[i][j][p], x[2 * i].planes[plane] + w, x[2 * i + 1].planes[plane] + w,
                         y.planes[kc_screen_plane_of_y(p)] + w);
            }
        }
    }

    __device__ __forceinline__ hit<products> pair_at(int i, int j, int side) const
    {
        hit<products> pair = {(unsigned char)(8 * i + threadIdx.x % 32 / 4),
                              (unsigned char)(8 * j + threadIdx.x % 4 * 2 + side),
                              {}};
        KC_UNROLL
        for (int p = 0; p < products; p++)
            pair.sums[p] = sums[i / 2][j][p][i % 2 * 2 + side];
        return pair;
    }

    static __device__ __forceinline__ kc_screen_terms terms_of(const kc_job *job,
                                                               const hit<products> &pair,
                                                               const kc_screen_gene *x,
                                                               const kc_screen_gene *y)
    {
        float totals[products];
        KC_UNROLL
        for (int p = 0; p < products; p++)
            totals[p] = (float)pair.sums[p];
        if constexpr (masked)
            return kc_screen_masked(job, totals, x, y);
        else
            return kc_screen_complete(totals[0], x, y);
    }

    __device__ __forceinline__ void shortlist_hits(kc_word *arena)
    {
        __syncwarp();
        KC_NO_UNROLL
        for (int n = threadIdx.x % 32; n < hit_count; n += 32) {
            hit<products> pair = hits[n];
            int row = first_row + pair.row, place = place_of_target(pair.column);
            if (row >= launch.sources || first_column + pair.column >= launch.targets ||
                place == launch.first_source + row)
                continue;
            kc_screen_gene x = kc_screen_gene_of(source(pair.row)),
                           y = kc_screen_gene_of(target(pair.column));
            int at = (int)atomicAdd(arena + launch.at.counts + row, 1);
            if (at >= KC_SHORTLIST_ROOM)
                continue;
            kc_screen_terms terms = terms_of(&launch.job, pair, &x, &y);
            float product = kc_screen_toward(&terms, launch.round.sign),
                  bound = kc_screen_bound(&terms, product);
            at += row * KC_SHORTLIST_ROOM;
            arena[launch.at.targets + at] = place;
            arena[launch.at.bounds + at] = kc_as_word(bound);
            arena[launch.at.likely + at] = kc_as_word(kc_shortlist_likely(&terms, product, bound));
        }
        hit_count = 0;
        __syncwarp();
    }

    /* `bits` are this thread's, of one row and word. */
    __device__ __forceinline__ void gather_hits(int i, int word, kc_word bits)
    {
        if (!__any_sync(~0u, bits))
            return;
        KC_UNROLL
        for (int n = 0; n < 8; n++) {
            bool survives = bits >> (n / 2 * 8 + n % 2) & 1;
            kc_word all = __ballot_sync(~0u, survives);
            if (survives)
                hits[hit_count + __popc(all & ((1u << threadIdx.x % 32) - 1))] =
                    pair_at(i, 4 * word + n / 2, n % 2);
            hit_count += __popc(all);
        }
    }

    /* Four threads hold the 32 targets of a word between them. `room` is for hits. */
    template <bool shortlists, int room>
    __device__ __forceinline__ void write_word(kc_word *arena, int word)
    {
        int gene = threadIdx.x % 32 / 4, share = threadIdx.x % 4;
        int column = first_column + 32 * word;
        kc_screen_gene y[8];
        KC_UNROLL
        for (int n = 0; n < 8; n++)
            y[n] = kc_screen_gene_of(target(32 * word + n / 2 * 8 + 2 * share + n % 2));
        KC_UNROLL
        for (int i = 0; i < rows; i++) {
            kc_screen_gene x = kc_screen_gene_of(source(8 * i + gene));
            kc_word bits = 0, row = first_row + 8 * i + gene;
            float bar = launch.has_bars ? __ldg((const float *)arena + launch.at.bars +
                                                min((int)row, launch.sources - 1))
                                        : launch.job.least_r;
            KC_UNROLL
            for (int n = 0; n < 8; n++) {
                kc_screen_terms terms =
                    terms_of(&launch.job, pair_at(i, 4 * word + n / 2, n % 2), &x, &y[n]);
                float product = kc_screen_toward(&terms, shortlists ? launch.round.sign : 0);
                bits |=
                    (kc_screen_is_weak(&terms, product, bar, masked && launch.job.most_gaps > 0) ^
                     1)
                    << (n / 2 * 8 + n % 2);
            }
            if constexpr (shortlists) {
                gather_hits(i, word, bits);
                constexpr int unchecked = masked ? 1 : 4; /* turns, of up to 256 hits each */
                static_assert(room >= 256 * unchecked, "room for hits");
                if (i % unchecked == unchecked - 1 && hit_count > room - 256 * unchecked)
                    shortlist_hits(arena);
            } else {
                bits <<= 2 * share;
                bits |= __shfl_xor_sync(~0u, bits, 1);
                bits |= __shfl_xor_sync(~0u, bits, 2);
                if (bits && share == 0 && (int)row < launch.sources && column < launch.targets)
                    ((uint2 *)(arena + launch.at.survivors))[atomicAdd(arena, 1)] =
                        make_uint2(bits, row * ((launch.targets + 31) / 32) + column / 32);
            }
        }
    }
};

/* A group's four warps are two by two. Neighbouring groups share their targets, in the cache. */
template <bool masked, bool shortlists>
KC_INLINE void screen(const kc_launch &launch, const kc_word *genes, kc_word *arena)
{
    constexpr int sources = KC_TILE_SOURCES(masked), targets = KC_TILE_TARGETS(masked);
    constexpr int turns = (sources + targets) * PIECES / KC_GROUP_THREADS;
    using hit_kind = hit<masked ? KC_PRODUCTS : 1>;
    constexpr int room = masked ? 288 : 1536;
    __shared__ union {
        uint4 staged[STAGES][(sources + targets) * PIECES];
        hit_kind hits[KC_GROUP_THREADS / 32][shortlists ? room : 1];
    } memory;
    auto &staged = memory.staged;
    int tiles_down = (launch.sources + sources - 1) / sources, warp = threadIdx.x / 32;
    int row = warp % 2 * (sources / 2), column = warp / 2 * (targets / 2);
    warp_tile<masked, sources / 16, targets / 16> tile = {
        launch,
        genes,
        (int)blockIdx.x % tiles_down * sources + row,
        (int)blockIdx.x / tiles_down * targets + column,
        {},
        memory.hits[warp],
        0};

    const uint4 *from[turns];
    KC_UNROLL
    for (int turn = 0; turn < turns; turn++) {
        int gene = (turn * KC_GROUP_THREADS + threadIdx.x) / PIECES;
        bool is_source = turn * KC_GROUP_THREADS < sources * PIECES;
        from[turn] = KC_GENE_ARRAY(uint4,
                                   is_source ? tile.source(gene - row)
                                             : tile.target(gene - sources - column),
                                   launch.job.at_levels) +
                     threadIdx.x % PIECES;
    }
    int steps = (launch.job.samples + KC_LEVEL_PADDING - 1) / KC_LEVEL_PADDING;
    KC_NO_UNROLL
    for (int step = 1 - STAGES; step < steps; step++) {
        int coming = step + STAGES - 1;
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();
        KC_UNROLL
        for (int turn = 0; turn < turns && coming < steps; turn++)
            __pipeline_memcpy_async(&staged[coming % STAGES][turn * KC_GROUP_THREADS + threadIdx.x],
                                    from[turn] + coming * PIECES, sizeof(uint4));
        __pipeline_commit();
        if (step >= 0)
            tile.add_samples(step * KC_LEVEL_PADDING, staged[step % STAGES] + row * PIECES,
                             staged[step % STAGES] + (sources + column) * PIECES);
    }
    if (shortlists)
        __syncthreads();
    KC_UNROLL
    for (int word = 0; word < targets / 64; word++)
        tile.template write_word<shortlists, room>(arena, word);
    if (shortlists)
        tile.shortlist_hits(arena);
}

KC_KERNEL(screen_complete)
{
    screen<false, false>(launch, genes, arena);
}

KC_KERNEL(screen_masked)
{
    screen<true, false>(launch, genes, arena);
}

KC_KERNEL(shortlist_complete)
{
    screen<false, true>(launch, genes, arena);
}

KC_KERNEL(shortlist_masked)
{
    screen<true, true>(launch, genes, arena);
}

/* One source's shortlist, which a warp works on. */
struct warp_list {
    int *targets;
    float *likely, *bounds;
    int count;
    float bar;

    /* To the highest that so many are likely to reach. */
    __device__ __forceinline__ void raise(int wanted)
    {
        int lane = threadIdx.x % 32;
        float high = 1;
        for (int halving = 0; halving < KC_SHORTLIST_HALVINGS && count > 0; halving++) {
            float middle = (bar + high) / 2;
            int above = 0;
            for (int i = lane; i - lane < count; i += 32)
                above += __popc(__ballot_sync(~0u, i < count && likely[i] > middle));
            bar = above >= wanted ? middle : bar;
            high = above >= wanted ? high : middle;
        }
    }

    /* Keeps the partners that may reach the bar. */
    __device__ __forceinline__ void cut()
    {
        int lane = threadIdx.x % 32, kept = 0;
        for (int i = lane; i - lane < count; i += 32) {
            int own = min(i, count - 1), target = targets[own];
            float guess = likely[own], bound = bounds[own];
            bool stays = i < count && !(bound < bar - 2 * KC_SCREEN_SLACK);
            __syncwarp();
            kc_word staying = __ballot_sync(~0u, stays);
            int place = kept + __popc(staying & ((1u << lane) - 1));
            if (stays) {
                targets[place] = target;
                likely[place] = guess;
                bounds[place] = bound;
            }
            kept += __popc(staying);
        }
        count = kept;
        __syncwarp();
    }

    /* Eight threads take each partner. */
    __device__ __forceinline__ void refine(const kc_launch &launch, const kc_word *genes,
                                           const kc_gene *x)
    {
        const kc_job *job = &launch.job;
        int lane = threadIdx.x % 32;
        for (int i = lane / 8; i - lane / 8 < count; i += 4) {
            const kc_gene *y = kc_gene_at(job, genes, targets[min(i, count - 1)]);
            float product = 0, mean_x = x->mean, mean_y = y->mean, per_length = x->per_length,
                  sums[4] = {};
#pragma unroll 4
            for (int s = 4 * (lane % 8); s < job->samples; s += 32) {
                kc_word own[4], other[4];
                kc_load_four(KC_GENE_ARRAY(float, x, job->at_values) + s, own);
                kc_load_four(KC_GENE_ARRAY(float, y, job->at_values) + s, other);
                KC_UNROLL
                for (int n = 0; n < 4; n++)
                    if (s + n < job->samples)
                        sums[n] = fmaf((kc_as_float(own[n]) - mean_x) * per_length,
                                       kc_as_float(other[n]) - mean_y, sums[n]);
            }
            product = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            for (int step = 1; step < 8; step *= 2)
                product += __shfl_xor_sync(~0u, product, step);
            if (lane % 8 == 0 && i < count)
                kc_shortlist_refine(x, y, product, launch.round.sign, &likely[i], &bounds[i]);
        }
        __syncwarp();
    }

    /* The likeliest first, which spares the host most of its sorting. */
    __device__ __forceinline__ void write_in_order(kc_word *out) const
    {
        for (int i = threadIdx.x % 32; i < count; i += 32) {
            int own = (int)kc_as_word(likely[i]), place = 0;
            for (int other = 0; other < count; other++)
                place += (int)kc_as_word(likely[other]) + (long long)(other < i) > own;
            out[place] = targets[i];
        }
    }
};

/* A warp for each source raises its bar after a round, and empties its list. Before the first
 * round, it only sets the job's bar. After the last, it packs the list after those that came first.
 */
KC_KERNEL(raise_bars)
{
    int row = KC_THREAD / 32, lane = threadIdx.x % 32, start = row * KC_SHORTLIST_ROOM;
    if (row >= launch.sources)
        return;
    int found = launch.has_bars ? (int)arena[launch.at.counts + row] : 0;
    warp_list list = {
        (int *)arena + launch.at.targets + start, (float *)arena + launch.at.likely + start,
        (float *)arena + launch.at.bounds + start, min(found, KC_SHORTLIST_ROOM),
        launch.has_bars ? kc_as_float(arena[launch.at.bars + row]) : launch.job.least_r};
    list.raise(launch.round.wanted);
    if (launch.round.stride == 1) {
        bool is_whole = found < KC_SHORTLIST_ROOM;
        list.count = is_whole ? list.count : 0;
        list.cut();
        if (launch.refines) {
            list.refine(launch, genes, kc_gene_at(&launch.job, genes, launch.first_source + row));
            list.raise(launch.round.wanted);
            list.cut();
        }
        int first = __shfl_sync(~0u, lane == 0 ? (int)atomicAdd(arena, list.count) : 0, 0);
        list.write_in_order(arena + launch.at.shortlisted + first);
        if (lane < 3) /* a kc_shortlist */
            arena[launch.at.shortlists + 3 * row + lane] = lane == 0   ? kc_as_word(list.bar)
                                                           : lane == 2 ? first
                                                           : is_whole  ? list.count
                                                                       : -1;
    }
    __syncwarp();
    if (lane == 0) {
        arena[launch.at.bars + row] = kc_as_word(list.bar);
        arena[launch.at.counts + row] = 0;
    }
}

#endif
