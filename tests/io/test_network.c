#include "../made_edges.h"

#include "core/select/keep.h"
#include "io/network/reader.h"

#include <signal.h>
#include <sys/resource.h>

static const kc_network_resources ample = {3, 1 << 30}, least = {1, 0};

static const made_shape shapes[] = {
    {2, 2, 1, false, 1},                 /* one edge */
    {50, 9, 1 << 30, true, 100},         /* none */
    {300, 61, 2, true, 1 << 24},         /* pairs across blocks */
    {60, 32767, 5, true, 1 << 24},       /* the widest rows */
    {1800, 5, 1, false, 1 << 24},        /* an index on disk, in several windows */
    {20000, 3, 9000, false, 1 << 24},    /* sparse */
    {1300000, 2, 300000000, false, 100}, /* sources too far apart for one page of the index */
};

static kc_bytes contents(const char *path)
{
    kc_error error;
    kc_bytes bytes = {0};
    char block[65536];
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    for (size_t length; (length = fread(block, 1, sizeof block, file));)
        REQUIRE(kc_bytes_append(&bytes, block, length, &error));
    fclose(file);
    return bytes;
}

static void assert_contents(const char *path, const kc_bytes *expected)
{
    kc_bytes found = contents(path);
    ck_assert_uint_eq(found.length, expected->length);
    ck_assert(found.data && expected->data && !memcmp(found.data, expected->data, found.length));
    kc_bytes_free(&found);
}

static bool touches(void *gene, const kc_edge *edge, const uint8_t *labels)
{
    (void)labels;
    return edge->source == *(int32_t *)gene || edge->target == *(int32_t *)gene;
}

static void assert_batches(kc_network_reader *reader, const kc_edges *expected)
{
    kc_error error;
    kc_edges batch = {0}, all = {.label_bytes = expected->label_bytes};
    for (int64_t number = 0; number < kc_network_reader_batch_count(reader); number++) {
        int64_t first_row;
        REQUIRE(kc_network_reader_batch(reader, number, &batch, &first_row, &error));
        ck_assert_int_eq(first_row, all.count);
        if (all.count > 0 && batch.count > 0)
            ck_assert(memcmp(&all.items[all.count - 1], batch.items, sizeof(kc_pair)) != 0);
        REQUIRE(kc_edges_append(&all, &batch, &error));
    }
    ck_assert(kc_edges_equal(&all, expected));
    kc_edges_free(&batch);
    kc_edges_free(&all);
}

/* Its own edges, and then those that the index names. */
static void read_gene(kc_network_reader *reader, int32_t gene, kc_edges *found)
{
    kc_error error;
    kc_edges pair = {0};
    int32_t *sources;
    int64_t count;
    REQUIRE(kc_network_reader_own_edges(reader, gene, found, &error));
    REQUIRE(kc_network_reader_sources(reader, gene, &sources, &count, &error));
    for (int64_t i = 0; i < count; i += (int64_t)pair.count) {
        REQUIRE(kc_network_reader_pair(reader, (kc_pair){sources[i], gene}, &pair, &error));
        ck_assert_uint_gt(pair.count, 0);
        REQUIRE(kc_edges_append(found, &pair, &error));
    }
    ck_assert_int_eq(found->count, kc_network_reader_degree(reader, gene));
    kc_edges_free(&pair);
    free(sources);
}

START_TEST(what_is_written_is_read_back_by_batch_and_by_gene)
{
    kc_error error;
    made_network made;
    kc_network_summary summary;
    kc_network_reader *reader;
    kc_matrix matrix;
    kc_edges found = {0};
    make_network(&made, shapes[_i]);
    REQUIRE(write_network(&made, ample, 50000, &summary, &error));
    REQUIRE(kc_network_reader_open(&reader, made.path, &error));
    ck_assert_int_eq(kc_network_reader_info(reader)->edges, made.edges.count);
    ck_assert_str_eq(kc_network_reader_info(reader)->digest, summary.digest);
    ASSERT_OK(kc_network_reader_check(reader, 2, &error));
    REQUIRE(kc_network_reader_matrix(reader, 2, &matrix, &error));
    ck_assert(!memcmp((void *)matrix.values, (void *)made.matrix.values,
                      sizeof(float) * (size_t)shapes[_i].genes * (size_t)shapes[_i].samples));
    assert_batches(reader, &made.edges);
    for (int32_t step = 0; step <= 4; step++) {
        int32_t gene = step * (shapes[_i].genes - 1) / 4;
        kc_edges expected = kc_edges_empty(shapes[_i].samples);
        REQUIRE(kc_edges_append(&expected, &made.edges, &error));
        kc_edges_keep(&expected, touches, &gene);
        ck_assert_int_eq(kc_network_reader_find_gene(reader, kc_names_get(&matrix.genes, gene)),
                         gene);
        read_gene(reader, gene, &found);
        ck_assert(kc_edges_equal(&found, &expected));
        kc_edges_free(&expected);
    }
    kc_edges_free(&found);
    kc_matrix_free(&matrix);
    kc_network_reader_close(reader);
    free_network(&made);
}
END_TEST

START_TEST(threads_memory_and_batches_change_no_byte)
{
    kc_error error;
    made_network made;
    kc_network_summary summary;
    make_network(&made, shapes[_i]);
    REQUIRE(write_network(&made, least, 1 << 30, &summary, &error));
    kc_bytes first = contents(made.path);
    REQUIRE(write_network(&made, (kc_network_resources){7, 1 << 30}, 5, &summary, &error));
    assert_contents(made.path, &first);
    kc_bytes_free(&first);
    free_network(&made);
}
END_TEST

START_TEST(a_full_disk_at_any_point_leaves_the_old_file)
{
    kc_error error;
    made_network made;
    kc_network_summary summary;
    struct rlimit limit;
    make_network(&made, shapes[2]);
    REQUIRE(write_network(&made, least, 1000, &summary, &error));
    kc_bytes old = contents(made.path);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    struct rlimit lowered = {(old.length - 1) * (size_t)_i / 6, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
    kc_status status = write_network(&made, _i % 2 ? ample : least, 1000, &summary, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert_int_eq(status, KC_FAILED);
    ck_assert_msg(strstr(error.message, "free some disk space"), "%s", error.message);
    assert_contents(made.path, &old);
    ASSERT_OK(write_network(&made, ample, 1000, &summary, &error));
    kc_bytes_free(&old);
    free_network(&made);
}
END_TEST

START_TEST(edges_out_of_order_are_refused)
{
    kc_error error;
    made_network made;
    kc_network_summary summary;
    make_network(&made, (made_shape){30, 4, 1, false, 10});
    made.edges.items[100] = made.edges.items[99];
    ck_assert_int_eq(write_network(&made, least, 2, &summary, &error), KC_FAILED);
    ck_assert_int_ne(access(made.path, F_OK), 0);
    free_network(&made);
}
END_TEST

START_TEST(a_derived_network_keeps_its_history_origin_selection_and_extra_columns)
{
    kc_error error;
    made_network made;
    kc_network_writer *writer;
    kc_network_reader *reader;
    kc_network_summary summary;
    kc_names history = {0}, extras = {0};
    double *values, second[3];
    make_network(&made, shapes[2]);
    make_names(&history, 3);
    make_names(&extras, 2);
    made.header.history = &history;
    made.header.extras = &extras;
    made.header.origin = KC_ORIGIN_IMPORTED;
    made.header.spec_version = 77;
    made.header.selection.top_k = 1;
    made.header.is_selected = true;
    REQUIRE(KC_ALLOCATE(values, 2 * made.edges.count, &error));
    for (size_t i = 0; i < 2 * made.edges.count; i++)
        values[i] = (double)i / 7;
    REQUIRE(kc_network_writer_open(&writer, made.path, &made.header, ample, &error));
    REQUIRE(kc_network_writer_append_extras(writer, &made.edges, values, &error));
    REQUIRE(kc_network_writer_commit(writer, &summary, &error));
    kc_network_writer_close(writer);

    REQUIRE(kc_network_reader_open(&reader, made.path, &error));
    const kc_network_info *info = kc_network_reader_info(reader);
    ASSERT_OK(kc_network_reader_check(reader, 1, &error));
    ck_assert_int_eq(info->edges, made.edges.count);
    ck_assert(info->origin == KC_ORIGIN_IMPORTED && info->spec_version == 77);
    ck_assert(info->selection.top_k == 1 && info->history.count == 3 && info->extras.count == 2);
    ck_assert_str_eq(kc_names_get(&info->history, 2), kc_names_get(&history, 2));
    REQUIRE(kc_network_reader_extra(reader, 1, 16383, 16386, second, &error));
    for (int i = 0; i < 3; i++)
        ck_assert_double_eq(second[i], values[2 * (16383 + i) + 1]);
    kc_network_reader_close(reader);
    kc_names_free(&history);
    kc_names_free(&extras);
    free(values);
    free_network(&made);
}
END_TEST

START_TEST(a_flipped_bit_is_reported_or_lies_in_unused_space)
{
    enum { FLIPS = 400 };
    kc_error error;
    made_network made;
    kc_network_summary summary;
    kc_random random = {3};
    kc_edges found = {0};
    int reported = 0;
    make_network(&made, (made_shape){60, 40, 1, true, 1 << 24});
    REQUIRE(write_network(&made, least, 1000, &summary, &error));
    kc_bytes whole = contents(made.path);
    FILE *file = fopen(made.path, "r+b");
    if (!file || !whole.data)
        abort();
    for (int flip = 0; flip < FLIPS; flip++) {
        kc_network_reader *reader;
        int64_t at = kc_random_below(&random, summary.file_bytes);
        uint8_t flipped = (uint8_t)(whole.data[at] ^ 1u << flip % 8);
        ck_assert_int_eq(pwrite(fileno(file), &flipped, 1, at), 1);
        if (kc_network_reader_open(&reader, made.path, &error) == KC_OK &&
            kc_network_reader_check(reader, 1, &error) == KC_OK) {
            REQUIRE(kc_network_reader_rows(reader, 0, INT64_MAX, &found, &error));
            ck_assert(kc_edges_equal(&found, &made.edges));
        } else {
            ck_assert_msg(strstr(error.message, made.path), "%s", error.message);
            reported++;
        }
        kc_network_reader_close(reader);
        ck_assert_int_eq(pwrite(fileno(file), &whole.data[at], 1, at), 1);
    }
    ck_assert_int_gt(reported, FLIPS * 3 / 4);
    fclose(file);
    kc_bytes_free(&whole);
    kc_edges_free(&found);
    free_network(&made);
}
END_TEST

KC_SUITE(network)
{
    tcase_add_test(tests, a_derived_network_keeps_its_history_origin_selection_and_extra_columns);
    tcase_add_test(tests, a_flipped_bit_is_reported_or_lies_in_unused_space);
    tcase_add_loop_test(tests, what_is_written_is_read_back_by_batch_and_by_gene, 0,
                        KC_COUNT_OF(shapes));
    tcase_add_loop_test(tests, threads_memory_and_batches_change_no_byte, 0, KC_COUNT_OF(shapes));
    tcase_add_loop_test(tests, a_full_disk_at_any_point_leaves_the_old_file, 0, 7);
    tcase_add_test(tests, edges_out_of_order_are_refused);
}
