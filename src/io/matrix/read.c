#include "io/matrix/read.h"

#include "core/log.h"
#include "io/matrix/reading.h"
#include "io/text/source.h"

#include <stdio.h>
#include <sys/stat.h>

enum { SNIFFED_BYTES = 256 };

/* An option that has no meaning for the format is a mistake, and not to be passed over. */
static kc_status check_options(const kc_read_options *options, bool is_table, bool is_hdf5,
                               kc_error *error)
{
    const char *flag = NULL;
    if (options->layer && !is_hdf5)
        flag = "layer";
    else if (options->sheet && is_hdf5)
        flag = "sheet";
    else if (options->encoding && is_hdf5)
        flag = "encoding";
    else if (options->columns && !is_table)
        flag = "columns";
    else if (options->ignore_columns && !is_table)
        flag = "ignore-columns";
    else if (options->keep_columns && !is_table)
        flag = "keep-columns";
    else if (options->missing && !is_table)
        flag = "missing-value";
    return flag ? kc_fail_usage(error, "--%s does not apply to this kind of file", flag) : KC_OK;
}

static kc_status read_text(kc_reading *reading, kc_source *source, kc_error *error)
{
    const kc_read_options *options = reading->options;
    kc_span start;
    kc_source_options text = {
        options->delimiter, options->sheet, {options->encoding, "--encoding"}, true};
    KC_CHECK(kc_source_as_table(source, text, error));
    if (*source->sheet) {
        kc_reading_set_format(reading, "xlsx", "Excel workbook");
        kc_reading_note(reading, "the sheet %s", source->sheet);
    }
    if (source->other_sheets.count && !options->sheet)
        kc_reading_warn(reading, "left out the sheets %s; choose one with --sheet",
                        kc_name_list_text(&source->other_sheets));
    kc_records *records = &source->records;
    KC_CHECK(kc_stream_peek(records->stream, SNIFFED_BYTES, &start, error));
    KC_CHECK(check_options(options, !kc_market_detect(start), false, error));
    if (kc_market_detect(start))
        return kc_market_read(reading, records->stream, error);
    if (kc_gct_detect(start))
        return kc_gct_read(reading, records, error);
    if (kc_geo_detect(start))
        return kc_geo_read(reading, records, error);
    return kc_free_table_read(reading, records, error);
}

static void report(kc_reading *reading, const char *name, const kc_stream *stream)
{
    const kc_dataset *dataset = reading->dataset;
    const char *packing = kc_stream_packing(stream), *encoding = kc_stream_encoding(stream);
    if (dataset->annotations.names.count)
        kc_reading_note(reading, "sample annotations: %d", dataset->annotations.names.count);
    kc_log_info("%s: %d genes by %d samples (%s%s%s%s%s)%s", name, dataset->matrix.genes.count,
                dataset->matrix.samples.count, reading->kind, encoding ? ", " : "",
                encoding ? encoding : "", packing ? ", " : "", packing ? packing : "",
                reading->notes);
    for (char *rest = reading->warnings, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            kc_log_warning("%s: %s", name, line);
}

static bool is_folder(const char *path)
{
    struct stat facts;
    return strcmp(path, "-") != 0 && stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

kc_status kc_matrix_check_output(const char *output, const char *path, kc_error *error)
{
    kc_error reported_on_reading;
    char *in_folder = NULL;
    if (is_folder(path) &&
        kc_market_find_in_folder(path, &in_folder, &reported_on_reading) == KC_OK)
        path = in_folder;
    kc_status status = kc_market_check_output(output, path, error);
    free(in_folder);
    return status;
}

static kc_status read_file(kc_dataset *dataset, const char *path, const kc_read_options *options,
                           kc_sample_sheet *sheet, kc_error *error)
{
    kc_status status;
    kc_reading reading = {.dataset = dataset,
                          .options = options,
                          .sheet = sheet,
                          .path = path,
                          .transpose = options->transpose};
    kc_source source = {0};
    char *in_folder = NULL;
    kc_span start;
    if (is_folder(path)) {
        KC_TRY(kc_market_find_in_folder(path, &in_folder, error));
        reading.path = in_folder;
    }
    KC_TRY(kc_stream_open(&source.records.stream, reading.path, error));
    KC_TRY(kc_stream_peek(source.records.stream, SNIFFED_BYTES, &start, error));
    if (kc_hdf5_detect(start)) {
        KC_TRY(check_options(options, false, true, error));
        KC_TRY(kc_hdf5_read(&reading, source.records.stream, error));
    } else {
        KC_TRY(read_text(&reading, &source, error));
    }
    KC_TRY(kc_reading_finish(&reading, error));
    report(&reading, kc_stream_name(reading.path), source.records.stream);
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(reading.path));
    kc_annotations_free(&reading.row_annotations);
    kc_source_close(&source);
    free(reading.gene_of);
    free(in_folder);
    return status;
}

kc_status kc_dataset_read(kc_dataset *dataset, const char *path, const kc_read_options *options,
                          const kc_join_options *join, kc_error *error)
{
    kc_status status;
    kc_sample_sheet sheet = {0};
    *dataset = (kc_dataset){.max_memory = options->max_memory};
    if (join)
        KC_TRY(kc_sample_sheet_open(&sheet, join, error));
    KC_TRY(read_file(dataset, path, options, &sheet, error));
    KC_TRY(kc_sample_sheet_join(&sheet, &dataset->annotations, &dataset->matrix.samples, error));
cleanup:
    if (status != KC_OK)
        kc_dataset_free(dataset);
    kc_sample_sheet_close(&sheet);
    return status;
}

void kc_dataset_replace_values(kc_dataset *dataset, float *values)
{
    kc_sparse_free(dataset->sparse);
    free(dataset->matrix.values);
    dataset->sparse = NULL;
    dataset->matrix.values = values;
}

static void free_own(kc_dataset *dataset)
{
    kc_sparse_free(dataset->sparse);
    kc_names_free(&dataset->omissions.names);
    kc_names_free(&dataset->omissions.reasons);
    free(dataset->omissions.items);
    kc_matrix_free(&dataset->matrix);
    kc_annotations_free(&dataset->annotations);
    kc_gene_info_free(&dataset->gene_info);
}

void kc_dataset_free(kc_dataset *dataset)
{
    if (dataset->cells)
        free_own(dataset->cells);
    free(dataset->cells);
    free_own(dataset);
    *dataset = (kc_dataset){0};
}

kc_status kc_matrix_read(kc_matrix *matrix, const char *path, const kc_read_options *options,
                         kc_error *error)
{
    kc_dataset dataset;
    kc_status status = kc_dataset_read(&dataset, path, options, NULL, error);
    *matrix = dataset.matrix;
    dataset.matrix = (kc_matrix){0};
    kc_dataset_free(&dataset);
    return status;
}
