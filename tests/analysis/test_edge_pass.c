#include "../made_edges.h"

#include "analysis/edge_pass/derive.h"

typedef struct {
    int64_t next_row, failing_batch;
} watch;

/* Drops every third edge. The new columns are the row's number, and r in odd rows. */
static kc_status number_rows(void *context, kc_pass_batch *batch, kc_error *error)
{
    const watch *seen = context;
    if (batch->number == seen->failing_batch)
        return kc_fail(error, "planned failure");
    for (size_t i = 0; i < batch->edges.count; i++) {
        int64_t row = batch->first_row + (int64_t)i;
        batch->keep[i] = row % 3 != 0;
        batch->values[2 * i] = (double)row;
        if (row % 2)
            batch->values[2 * i + 1] = batch->edges.items[i].r;
    }
    return KC_OK;
}

static kc_status check_order(void *context, kc_pass_batch *batch, kc_error *error)
{
    watch *seen = context;
    if (batch->first_row != seen->next_row)
        return kc_fail(error, "a batch came out of order");
    seen->next_row += (int64_t)batch->edges.count;
    return KC_OK;
}

static kc_status derive(const char *from, const char *to, int threads, const char *second_name,
                        int64_t failing_batch, kc_network_summary *summary, kc_error *error)
{
    kc_status status;
    kc_pass_input input;
    kc_names columns = {0};
    watch seen = {.failing_batch = failing_batch};
    kc_pass_plan plan = {.history = "thin --by 3",
                         .columns = &columns,
                         .pass = {.context = &seen, .visit = number_rows}};
    KC_TRY(kc_pass_open(&input, from, threads, error));
    KC_TRY(kc_names_add(&columns, "row", 3, error));
    KC_TRY(kc_names_add(&columns, second_name, strlen(second_name), error));
    KC_TRY(kc_pass_derive(&input, to, &plan, summary, error));
cleanup:
    kc_names_free(&columns);
    kc_pass_close(&input);
    return status;
}

static void start(made_network *made, char paths[2][288])
{
    kc_error error;
    kc_network_summary summary;
    make_network(made, (made_shape){400, 20, 2, true, 1000});
    ASSERT_OK(write_network(made, (kc_network_resources){1, 1 << 28}, 5000, &summary, &error));
    for (int i = 0; i < 2; i++)
        snprintf(paths[i], sizeof paths[i], "%s/%d.h5", made->folder, i);
}

/* The rows of the original that two rounds of number_rows leave, and the first round's columns. */
static kc_status check_second_round(void *context, kc_pass_batch *batch, kc_error *error)
{
    const kc_edges *original = context;
    for (size_t i = 0; i < batch->edges.count; i++) {
        int64_t row = batch->first_row + (int64_t)i, between = row / 2 * 3 + row % 2 + 1;
        int64_t first = between / 2 * 3 + between % 2 + 1;
        const kc_edge *edge = &batch->edges.items[i], *wanted = &original->items[first];
        double inherited = kc_pass_read(batch, 0)[i];
        if (edge->source != wanted->source || edge->target != wanted->target ||
            edge->r != wanted->r || kc_pass_read(batch, 1)[i] != (double)between ||
            !(first % 2 ? inherited == edge->r : isnan(inherited)))
            return kc_fail(error, "row %lld is wrong", (long long)row);
    }
    return KC_OK;
}

START_TEST(columns_and_history_follow_their_edges)
{
    kc_error error;
    made_network made;
    char paths[2][288], line[96];
    kc_network_summary first, again, second;
    start(&made, paths);
    ASSERT_OK(derive(made.path, paths[0], 1, "odd", -1, &first, &error));
    ASSERT_OK(derive(made.path, paths[0], 5, "odd", -1, &again, &error));
    ck_assert_str_eq(first.digest, again.digest);
    ck_assert_int_eq(first.edges, (int64_t)made.edges.count * 2 / 3);
    ASSERT_OK(derive(paths[0], paths[1], 3, "later", -1, &second, &error));

    kc_pass_input input;
    ASSERT_OK(kc_pass_open(&input, paths[1], 2, &error));
    ASSERT_OK(kc_network_reader_check(input.reader, 2, &error));
    ck_assert_int_gt(kc_network_reader_batch_count(input.reader), 1);
    ck_assert_int_eq(input.info->extras.count, 3);
    snprintf(line, sizeof line, "thin --by 3 (from %s)", first.digest);
    ck_assert_str_eq(kc_names_get(&input.info->history, 1), line);
    int32_t reads[] = {kc_pass_find_column(&input, "odd"), kc_pass_find_column(&input, "row")};
    kc_edge_pass pass = {&made.edges, check_second_round, .reads = reads, .read_count = 2};
    ASSERT_OK(kc_pass_scan(&input, &pass, &error));
    watch seen = {0};
    ASSERT_OK(kc_pass_scan(&input, &(kc_edge_pass){&seen, .in_order = check_order}, &error));
    ck_assert_int_eq(seen.next_row, second.edges);
    kc_pass_close(&input);
    unlink(paths[0]);
    unlink(paths[1]);
    free_network(&made);
}

START_TEST(a_failure_leaves_no_file)
{
    kc_error error;
    made_network made;
    char paths[2][288];
    kc_network_summary summary;
    start(&made, paths);
    ck_assert_int_eq(derive(made.path, paths[0], 4, "odd", 1, &summary, &error), KC_FAILED);
    ck_assert_str_eq(error.message, "planned failure");
    ck_assert_int_eq(derive(made.path, made.path, 1, "odd", -1, &summary, &error), KC_USAGE);
    free_network(&made);
}

KC_SUITE(edge_pass)
{
    tcase_add_test(tests, columns_and_history_follow_their_edges);
    tcase_add_test(tests, a_failure_leaves_no_file);
}
