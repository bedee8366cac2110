#include "analysis/kinc/features.h"

#include "core/log.h"
#include "io/text/number.h"
#include "io/text/source.h"

#include <math.h>

enum { TYPE_CATEGORICAL, TYPE_QUANTITATIVE, TYPE_ORDINAL, TYPE_MIXED, TYPE_AUTO };
static const char *const type_names[] = {"Categorical", "Quantitative", "Ordinal"};

typedef struct {
    bool is_tested;
    int type;
} column_choice;

static kc_span cell_of(const kc_kinc_features *features, int32_t sample, int32_t column)
{
    return kc_grid_cell(&features->grid, features->rows[sample], column);
}

static bool is_missing(const kc_kinc_feature_options *options, kc_span cell)
{
    return cell.length == 0 || kc_span_equals(cell, options->missing[0]) ||
           (options->missing[1] && kc_span_equals(cell, options->missing[1]));
}

static bool parse(kc_span cell, double *value)
{
    return kc_number_parse_double(cell, (kc_number_style){0}, value) == KC_NUMBER_FINITE;
}

/* Links the samples to rows through a column. Returns how many have one, and sets `*repeated` to
 * a sample that has two. */
static int32_t link_rows(kc_kinc_features *features, const kc_names *samples, const int32_t *sorted,
                         int32_t column, int32_t *repeated)
{
    int32_t linked = 0;
    *repeated = -1;
    memset(features->rows, -1, (size_t)samples->count * sizeof *features->rows);
    for (int32_t row = 0; row < features->grid.rows; row++) {
        int32_t sample =
            kc_names_find(samples, sorted, kc_grid_cell(&features->grid, row, column).data);
        if (sample >= 0 && features->rows[sample] >= 0) {
            *repeated = sample;
        } else if (sample >= 0) {
            features->rows[sample] = row;
            linked++;
        }
    }
    return linked;
}

static kc_status join(kc_kinc_features *features, const kc_names *samples, kc_error *error)
{
    int32_t *sorted, best = 0, repeated;
    kc_name_list absent = {0};
    if (features->grid.headings.count == 0)
        return kc_fail(error, "it has no header");
    KC_CHECK(KC_ALLOCATE(features->rows, samples->count, error));
    KC_CHECK(kc_names_sort(samples, &sorted, error));
    for (int32_t column = 0; column < features->grid.headings.count; column++) {
        int32_t linked = link_rows(features, samples, sorted, column, &repeated);
        features->sample_column = linked > best ? column : features->sample_column;
        best = KC_MAX(best, linked);
    }
    link_rows(features, samples, sorted, features->sample_column, &repeated);
    free(sorted);
    for (int32_t sample = 0; sample < samples->count; sample++)
        if (features->rows[sample] < 0)
            kc_name_list_add(&absent, kc_clean_span(samples, sample));
    if (absent.count)
        return kc_fail(error,
                       "it has no row for %s; give one row for each sample of the .emx, and "
                       "check --delim",
                       kc_name_list_text(&absent));
    if (repeated >= 0)
        return kc_fail(error, "it has two rows for the sample %s; remove one",
                       kc_names_get(samples, repeated));
    if (features->grid.rows > samples->count)
        kc_log_warning("left out %d rows of annotations that name no sample of the .emx",
                       features->grid.rows - samples->count);
    return KC_OK;
}

static kc_status read_table(kc_kinc_features *features, const kc_kinc_feature_options *options,
                            const kc_names *samples, kc_error *error)
{
    kc_status status;
    kc_source source = {0};
    KC_TRY(kc_stream_open(&source.records.stream, options->path, error));
    KC_TRY(
        kc_source_as_table(&source, (kc_source_options){.delimiter = options->delimiter}, error));
    if (kc_grid_read(&features->grid, &source.records, error) != KC_OK)
        KC_TRY(kc_fail(error, "%s (--delim is '%s')", error->message, options->delimiter));
    KC_TRY(join(features, samples, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(options->path));
    kc_source_close(&source);
    return status;
}

static kc_status find_column(const kc_grid *grid, const char *flag, kc_span name, int32_t *column,
                             kc_error *error)
{
    kc_name_list known = {0};
    for (*column = 0; *column < grid->headings.count; ++*column) {
        if (kc_span_equals(name, kc_names_get(&grid->headings, *column)))
            return KC_OK;
        kc_name_list_add(&known, kc_clean_span(&grid->headings, *column));
    }
    return kc_fail_usage(error, "--%s: the annotations have no column '%.*s'; they have %s", flag,
                         KC_SHOW(name), kc_name_list_text(&known));
}

static kc_status choose_columns(const kc_grid *grid, const kc_kinc_feature_options *options,
                                column_choice *choices, kc_error *error)
{
    int32_t column;
    kc_cell item;
    for (column = 0; column < grid->headings.count; column++)
        choices[column].type = TYPE_AUTO;
    for (kc_cells list = kc_cells_of(kc_span_of(options->tests), ','); kc_cells_next(&list, &item);)
        if (item.text.length > 0) {
            KC_CHECK(find_column(grid, "feat-tests", item.text, &column, error));
            choices[column].is_tested = true;
        }
    kc_cells list = kc_cells_of(kc_span_of(options->types ? options->types : ""), ',');
    while (kc_cells_next(&list, &item)) {
        const char *colon = memrchr(item.text.data, ':', item.text.length);
        size_t length = colon ? (size_t)(colon - item.text.data) : 0;
        int type = colon ? TYPE_CATEGORICAL : TYPE_MIXED;
        while (type < TYPE_MIXED && !kc_span_among(kc_span_after(item.text, length + 1),
                                                   (const char *[]){type_names[type], NULL}))
            type++;
        if (item.text.length == 0)
            continue;
        if (type == TYPE_MIXED)
            return kc_fail_usage(error,
                                 "--feat-types: '%.*s' is not COLUMN:categorical, "
                                 ":quantitative or :ordinal",
                                 KC_SHOW(item.text));
        KC_CHECK(
            find_column(grid, "feat-types", (kc_span){item.text.data, length}, &column, error));
        choices[column].type = type;
    }
    return KC_OK;
}

static int infer_type(const kc_kinc_features *features, const kc_kinc_feature_options *options,
                      int32_t column)
{
    bool has_words = false, has_numbers = false, has_fractions = false;
    for (int32_t sample = 0; sample < features->samples; sample++) {
        kc_span cell = cell_of(features, sample, column);
        double value;
        if (is_missing(options, cell))
            continue;
        bool is_number = parse(cell, &value);
        has_words |= !is_number;
        has_numbers |= is_number;
        has_fractions |= is_number && value != floor(value);
    }
    if (has_words)
        return has_numbers ? TYPE_MIXED : TYPE_CATEGORICAL;
    return has_fractions ? TYPE_QUANTITATIVE : TYPE_ORDINAL;
}

static kc_status take_numbers(kc_kinc_features *features, const kc_kinc_feature_options *options,
                              kc_kinc_feature *feature, const char *name, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(feature->numbers, features->samples, error));
    for (int32_t sample = 0; sample < features->samples; sample++) {
        kc_span cell = cell_of(features, sample, feature->column);
        if (is_missing(options, cell))
            feature->numbers[sample] = NAN;
        else if (!parse(cell, &feature->numbers[sample]))
            return kc_fail(error,
                           "%s: '%.*s', the %s of %s, is not a number; correct it, or give "
                           "it as --nan",
                           options->path, KC_SHOW(cell), name,
                           cell_of(features, sample, features->sample_column).data);
    }
    return kc_kinc_tests_add(&features->tests, name, NULL, error);
}

static kc_status take_labels(kc_kinc_features *features, const kc_kinc_feature_options *options,
                             kc_kinc_feature *feature, const char *name, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(feature->labels, features->samples, error));
    KC_CHECK(KC_ALLOCATE(feature->label_sizes, features->samples, error));
    memset(feature->labels, -1, (size_t)features->samples * sizeof *feature->labels);
    for (;; feature->label_count++) {
        int32_t first = -1; /* in the file, among the samples that still have no label */
        for (int32_t sample = 0; sample < features->samples; sample++)
            if (feature->labels[sample] < 0 &&
                (first < 0 || features->rows[sample] < features->rows[first]) &&
                !is_missing(options, cell_of(features, sample, feature->column)))
                first = sample;
        if (first < 0)
            return KC_OK;
        const char *label = cell_of(features, first, feature->column).data;
        KC_CHECK(kc_kinc_tests_add(&features->tests, name, label, error));
        for (int32_t sample = 0; sample < features->samples; sample++)
            if (kc_span_equals(cell_of(features, sample, feature->column), label)) {
                feature->labels[sample] = feature->label_count;
                feature->label_sizes[feature->label_count]++;
            }
    }
}

static kc_status add_feature(kc_kinc_features *features, const kc_kinc_feature_options *options,
                             int32_t column, int type, kc_error *error)
{
    const char *name = kc_names_get(&features->grid.headings, column);
    type = type == TYPE_AUTO ? infer_type(features, options, column) : type;
    if (type == TYPE_MIXED) {
        kc_log_warning("%s mixes numbers and words, so it is not tested, as in KINC; see "
                       "--feat-types and --nan",
                       name);
        return KC_OK;
    }
    kc_kinc_feature *feature = &features->items[features->count++];
    *feature = (kc_kinc_feature){column, features->tests.names.count, .type = type_names[type]};
    return type == TYPE_CATEGORICAL ? take_labels(features, options, feature, name, error)
                                    : take_numbers(features, options, feature, name, error);
}

kc_status kc_kinc_features_read(kc_kinc_features *features, const kc_kinc_feature_options *options,
                                const kc_names *samples, kc_error *error)
{
    kc_status status;
    column_choice *choices = NULL;
    *features = (kc_kinc_features){.samples = samples->count};
    KC_TRY(read_table(features, options, samples, error));
    int32_t columns = features->grid.headings.count;
    KC_TRY(KC_ALLOCATE(choices, columns, error));
    KC_TRY(KC_ALLOCATE(features->items, columns, error));
    KC_TRY(choose_columns(&features->grid, options, choices, error));
    for (int32_t column = 0; column < columns; column++)
        if (choices[column].is_tested)
            KC_TRY(add_feature(features, options, column, choices[column].type, error));
    if (features->tests.names.count == 0)
        status = kc_fail(error, "%s: no column of --feat-tests can be tested; see --feat-types",
                         options->path);
cleanup:
    free(choices);
    return status;
}

json_t *kc_kinc_features_describe(const kc_kinc_features *features, const kc_names *genes)
{
    const kc_names *headings = &features->grid.headings;
    json_t *user = kc_kinc_tests_describe(&features->tests, genes);
    json_t *described = json_object_get(user, "Features");
    int failed = json_object_set_new(user, "Data", json_object());
    for (int32_t column = 0; column < headings->count; column++) {
        const char *name = kc_names_get(headings, column);
        json_t *cells = json_array();
        for (int32_t sample = 0; sample < features->samples; sample++)
            failed |=
                json_array_append_new(cells, json_string(cell_of(features, sample, column).data));
        failed |= column == features->sample_column && json_object_set(user, "Samples", cells);
        failed |= json_object_set_new(json_object_get(user, "Data"), name, cells);
        if (!json_object_get(described, name))
            failed |= json_object_set_new(described, name, kc_kinc_tests_feature("None"));
    }
    for (const kc_kinc_feature *feature = features->items;
         feature < features->items + features->count; feature++) {
        json_t *entry = json_object_get(described, kc_names_get(headings, feature->column));
        failed |=
            json_object_set_new(json_object_get(entry, "Test"), "Type", json_string(feature->type));
    }
    if (failed)
        json_decref(user);
    return failed ? NULL : user;
}

void kc_kinc_features_free(kc_kinc_features *features)
{
    for (int32_t i = 0; i < features->count; i++) {
        free(features->items[i].labels);
        free(features->items[i].label_sizes);
        free(features->items[i].numbers);
    }
    free(features->items);
    free(features->rows);
    kc_grid_free(&features->grid);
    kc_kinc_tests_free(&features->tests);
}
