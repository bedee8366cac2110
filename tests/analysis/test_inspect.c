/* Networks that no command can make from a matrix alone: filtered, imported, of another spec. */
#include "../made_edges.h"

#include "analysis/inspect/explain/explain.h"
#include "analysis/inspect/verify/verify.h"

static const made_shape shape = {.genes = 20, .samples = 60, .gap = 3, .levels = 100};

static kc_network_reader *save_and_open(const made_network *made)
{
    kc_error error;
    kc_network_summary summary;
    kc_network_reader *reader;
    ASSERT_OK(write_network(made, (kc_network_resources){1, 256 << 20}, 100, &summary, &error));
    ASSERT_OK(kc_network_reader_open(&reader, made->path, &error));
    return reader;
}

static kc_status verify(const made_network *made, kc_verify_result *result, kc_error *error)
{
    kc_network_reader *reader = save_and_open(made);
    kc_verify_options options = {.full = true, .backend = KC_BACKEND_SERIAL, .threads = 1};
    kc_status status = kc_verify_run(reader, made->path, &options, result, error);
    kc_network_reader_close(reader);
    return status;
}

START_TEST(a_sound_file_of_wrong_edges_fails_unless_it_was_imported)
{
    kc_error error;
    kc_verify_result result;
    made_network made;
    make_network(&made, shape);
    ASSERT_OK(verify(&made, &result, &error));
    ck_assert(!result.damaged && !kc_verify_passed(&result));

    made.header.origin = KC_ORIGIN_IMPORTED;
    ASSERT_OK(verify(&made, &result, &error));
    ck_assert(kc_verify_passed(&result) && !result.recomputed);
    free_network(&made);
}
END_TEST

START_TEST(another_spec_cannot_be_verified)
{
    kc_error error;
    kc_verify_result result;
    made_network made;
    make_network(&made, shape);
    made.header.spec_version = KC_SPEC_VERSION + 1;
    ck_assert_int_eq(verify(&made, &result, &error), KC_FAILED);
    ck_assert_ptr_nonnull(strstr(error.message, "numeric spec"));
    free_network(&made);
}
END_TEST

START_TEST(a_filtered_network_may_lack_edges_but_not_hold_wrong_ones)
{
    kc_error error;
    kc_verify_result result;
    kc_names history = {0};
    made_network made;
    make_network(&made, shape);
    made.header.params.mincorr = 0;
    made.edges.count = 0;
    ASSERT_OK(verify(&made, &result, &error));
    ck_assert_int_eq(result.findings.count, kc_pair_count(shape.genes));

    make_names(&history, 1);
    made.header.history = &history;
    ASSERT_OK(verify(&made, &result, &error));
    ck_assert(kc_verify_passed(&result));

    kc_explanation *explanation;
    kc_network_reader *reader = save_and_open(&made);
    ASSERT_OK(kc_explain_pair(&explanation, reader, made.path, kc_names_get(&made.matrix.genes, 0),
                              kc_names_get(&made.matrix.genes, 1), &error));
    ck_assert(explanation->file_agrees);
    ck_assert_int_eq(explanation->outcomes[1].verdict, KC_VERDICT_FILTERED);
    kc_explain_free(explanation);
    kc_network_reader_close(reader);

    made.edges.count = 1;
    ASSERT_OK(verify(&made, &result, &error));
    ck_assert_int_eq(result.findings.count, 1);
    kc_names_free(&history);
    free_network(&made);
}
END_TEST

KC_SUITE(inspect)
{
    tcase_add_test(tests, a_sound_file_of_wrong_edges_fails_unless_it_was_imported);
    tcase_add_test(tests, another_spec_cannot_be_verified);
    tcase_add_test(tests, a_filtered_network_may_lack_edges_but_not_hold_wrong_ones);
}
