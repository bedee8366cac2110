#include "../made_edges.h"

#include "core/select/keep.h"
#include "core/select/top_filter.h"
#include "io/network/reader.h"

static const struct {
    made_shape shape;
    kc_selection selection;
} cases[] = {
    {{40, 9, 2, true, 5}, {.top_n = 1}},
    {{40, 9, 2, true, 5}, {.top_n = 100}},
    {{40, 9, 2, true, 5}, {.top_n = INT64_MAX}},
    {{40, 9, 2, true, 5}, {.top_k = 1}},
    {{40, 9, 2, true, 5}, {.top_k = 45}}, /* some genes have fewer */
    {{40, 9, 2, true, 5}, {.top_k = INT32_MAX}},
    {{600, 9, 1, false, 1}, {.top_n = 70000}}, /* more ties than fit in memory */
    {{400, 9, 1, true, 1 << 24}, {.top_n = 1000}},
    {{400, 9, 1, true, 1 << 24}, {.top_k = 3}},
    {{400, 9, 1, true, 200}, {.top_k = 300}}, /* more heaps than fit in memory */
};

static int by_rank(const void *left, const void *right, void *context)
{
    const made_network *made = context;
    const kc_edge *edges[] = {&made->edges.items[*(const size_t *)left],
                              &made->edges.items[*(const size_t *)right]};
    if (fabsf(edges[0]->r) != fabsf(edges[1]->r))
        return fabsf(edges[0]->r) > fabsf(edges[1]->r) ? -1 : 1;
    const char *names[2][2];
    for (int i = 0; i < 2; i++) {
        const char *source = kc_names_get(&made->matrix.genes, edges[i]->source);
        const char *target = kc_names_get(&made->matrix.genes, edges[i]->target);
        bool swapped = strcmp(source, target) > 0;
        names[i][swapped] = source;
        names[i][!swapped] = target;
    }
    int order = strcmp(names[0][0], names[1][0]);
    order = order ? order : strcmp(names[0][1], names[1][1]);
    return order ? order : edges[0]->cluster - edges[1]->cluster;
}

static bool next_flag(void *cursor, const kc_edge *edge, const uint8_t *labels)
{
    (void)edge;
    (void)labels;
    return *(*(const bool **)cursor)++;
}

/* The definition: sort everything, and count down the list. */
static kc_edges select_by_sorting(const made_network *made, kc_selection selection)
{
    kc_error error;
    kc_edges selected = {.label_bytes = made->edges.label_bytes};
    size_t *order;
    int64_t *seen;
    bool *flags;
    REQUIRE(KC_ALLOCATE(order, made->edges.count, &error));
    REQUIRE(KC_ALLOCATE(flags, made->edges.count, &error));
    REQUIRE(KC_ALLOCATE(seen, made->matrix.genes.count, &error));
    for (size_t i = 0; i < made->edges.count; i++)
        order[i] = i;
    qsort_r(order, made->edges.count, sizeof *order, by_rank, (void *)made);
    for (size_t i = 0; i < made->edges.count; i++) {
        const kc_edge *edge = &made->edges.items[order[i]];
        int64_t best = KC_MIN(seen[edge->source], seen[edge->target]);
        flags[order[i]] = (int64_t)i < selection.top_n || best < selection.top_k;
        seen[edge->source]++;
        seen[edge->target]++;
    }
    REQUIRE(kc_edges_append(&selected, &made->edges, &error));
    kc_edges_keep(&selected, next_flag, &(const bool *){flags});
    free(order);
    free(flags);
    free(seen);
    return selected;
}

static bool is_admitted(void *cutoffs, const kc_edge *edge, const uint8_t *labels)
{
    (void)labels;
    return kc_cutoffs_admit(cutoffs, edge);
}

START_TEST(the_writer_selects_as_sorting_does_and_the_file_gives_back_the_boundary)
{
    kc_error error;
    made_network made;
    kc_network_summary scarce, ample;
    kc_network_reader *reader;
    kc_cutoffs *cutoffs;
    kc_edges stored = {0};
    make_network(&made, cases[_i].shape);
    made.header.selection = cases[_i].selection;
    kc_edges expected = select_by_sorting(&made, cases[_i].selection);
    REQUIRE(write_network(&made, (kc_network_resources){2, 1 << 30}, 9999, &ample, &error));
    REQUIRE(write_network(&made, (kc_network_resources){1, 0}, 7, &scarce, &error));
    ck_assert_str_eq(scarce.digest, ample.digest);
    REQUIRE(kc_network_reader_open(&reader, made.path, &error));
    REQUIRE(kc_network_reader_rows(reader, 0, INT64_MAX, &stored, &error));
    ck_assert(kc_edges_equal(&stored, &expected));
    REQUIRE(kc_network_reader_cutoffs(reader, &cutoffs, &error));
    kc_edges_keep(&made.edges, is_admitted, cutoffs);
    ck_assert(kc_edges_equal(&made.edges, &expected));
    kc_cutoffs_free(cutoffs);
    kc_network_reader_close(reader);
    kc_edges_free(&stored);
    kc_edges_free(&expected);
    free_network(&made);
}
END_TEST

static bool is_in_range(void *context, const kc_edge *edge, const uint8_t *labels)
{
    const kc_pair_range *range = context;
    int64_t pair = kc_pair_number(edge->source, edge->target);
    (void)labels;
    return pair >= range->begin && pair < range->end;
}

START_TEST(a_top_filter_spares_every_selected_edge_whatever_the_ranges_and_the_memory)
{
    enum { PASSES = 12 };
    kc_error error;
    made_network made;
    kc_random random = {(uint64_t)_i};
    kc_selection selection = cases[_i].selection;
    make_network(&made, cases[_i].shape);
    kc_edges expected = select_by_sorting(&made, selection), batch = kc_edges_empty(9);
    int32_t genes = made.matrix.genes.count;
    size_t best = kc_top_filter_memory(selection, genes);
    for (size_t memory = best; memory > best / 100; memory /= 8) {
        kc_top_filter *top_filter;
        REQUIRE(kc_top_filter_create(&top_filter, selection, genes, memory, &error));
        for (int pass = 0; pass < PASSES; pass++) {
            int64_t pairs = kc_pair_count(genes), begin = kc_random_below(&random, pairs);
            kc_pair_range range = {begin, begin + kc_random_below(&random, pairs / 3)};
            if (pass >= PASSES - 2)
                range = (kc_pair_range){0, pairs};
            kc_edges_clear(&batch);
            REQUIRE(kc_edges_append(&batch, &made.edges, &error));
            kc_edges_keep(&batch, is_in_range, &range);
            REQUIRE(kc_top_filter_pass(top_filter, range, &batch, &error));
        }
        float floor = kc_top_filter_floor(top_filter);
        for (size_t i = 0; i < expected.count; i++)
            if (kc_top_filter_is_hopeless(top_filter, &expected.items[i]) ||
                fabsf(expected.items[i].r) < floor)
                ck_abort_msg("selected edge %zu is shed with %zu bytes", i, memory);
        if (memory == best && cases[_i].shape.levels > 100)
            ck_assert_uint_le(batch.count, expected.count + expected.count / 10);
        kc_top_filter_free(top_filter);
    }
    kc_edges_free(&batch);
    kc_edges_free(&expected);
    free_network(&made);
}
END_TEST

KC_SUITE(select)
{
    tcase_add_loop_test(tests,
                        the_writer_selects_as_sorting_does_and_the_file_gives_back_the_boundary, 0,
                        KC_COUNT_OF(cases));
    tcase_add_loop_test(tests,
                        a_top_filter_spares_every_selected_edge_whatever_the_ranges_and_the_memory,
                        0, KC_COUNT_OF(cases));
}
