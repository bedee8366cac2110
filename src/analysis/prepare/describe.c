#include "analysis/prepare/describe.h"

#include "analysis/prepare/diagnosis.h"
#include "core/json.h"
#include "io/text/clean.h"

#include <inttypes.h>
#include <math.h>

static void print_text(const kc_dataset *dataset, const kc_matrix_summary *summary,
                       const kc_diagnosis *diagnosis, FILE *stream)
{
    const kc_matrix *matrix = &dataset->matrix;
    double percent = 100 / ((double)matrix->genes.count * matrix->samples.count);
    fprintf(stream, "format            %s\n", dataset->format);
    fprintf(stream, "genes             %d\n", matrix->genes.count);
    fprintf(stream, "samples           %d\n", matrix->samples.count);
    fprintf(stream, "missing values    %" PRId64 " (%.1f%%)\n", summary->missing,
            percent * (double)summary->missing);
    fprintf(stream, "zeros             %" PRId64 " (%.1f%%)\n", summary->zeros,
            percent * (double)summary->zeros);
    fprintf(stream, "constant genes    %d\n", summary->constant_genes);
    fprintf(stream, "empty genes       %d\n", summary->empty_genes);
    fprintf(stream, "repeated names    %d of genes, %d of samples\n", dataset->repeated_genes,
            dataset->repeated_samples);
    if (summary->least <= summary->most)
        fprintf(stream, "range             %g to %g\n", summary->least, summary->most);
    char flags[256];
    kc_diagnosis_flags(diagnosis, flags, sizeof flags);
    fprintf(stream, "values            %s\n",
            summary->least > summary->most ? "all are missing" : kc_diagnosis_describe(diagnosis));
    if (*flags)
        fprintf(stream, "to prepare them  %s\n", flags);
    for (int32_t i = 0; i < dataset->annotations.names.count; i++) {
        const kc_annotation *column = &dataset->annotations.columns[i];
        fprintf(stream, "%-18s%s (%s, %d distinct)\n", i ? "" : "annotations",
                kc_names_get(&dataset->annotations.names, i),
                column->numbers ? "numbers" : "labels", column->levels.count);
    }
}

enum { SHOWN = 6 }; /* names or values, as examples */

static json_t *first_names(const kc_names *names)
{
    json_t *list = json_array();
    for (int32_t i = 0; i < KC_MIN(names->count, SHOWN); i++)
        json_array_append_new(list, json_string(kc_names_get(names, i)));
    return list;
}

static json_t *preview(const kc_matrix *matrix)
{
    json_t *rows = json_array();
    for (int32_t gene = 0; gene < KC_MIN(matrix->genes.count, SHOWN); gene++) {
        json_t *row = json_array();
        for (int32_t i = 0; i < KC_MIN(matrix->samples.count, SHOWN); i++)
            json_array_append_new(row, kc_json_real(kc_matrix_row(matrix, gene)[i]));
        json_array_append_new(rows, row);
    }
    return json_pack("{so so so}", "genes", first_names(&matrix->genes), "samples",
                     first_names(&matrix->samples), "values", rows);
}

static kc_status print_json(const kc_dataset *dataset, const kc_matrix_summary *summary,
                            const kc_diagnosis *diagnosis, FILE *stream, kc_error *error)
{
    json_t *annotations = json_array();
    char flags[256];
    kc_diagnosis_flags(diagnosis, flags, sizeof flags);
    for (int32_t i = 0; i < dataset->annotations.names.count; i++) {
        const kc_annotation *column = &dataset->annotations.columns[i];
        int32_t missing = 0;
        for (int32_t sample = 0; sample < dataset->matrix.samples.count; sample++)
            missing += column->codes[sample] == KC_ANNOTATION_MISSING;
        kc_json_append(&annotations, json_pack("{ss ss si si so}", "name",
                                               kc_names_get(&dataset->annotations.names, i), "type",
                                               column->numbers ? "number" : "label", "distinct",
                                               column->levels.count, "missing", missing, "examples",
                                               first_names(&column->levels)));
    }
    /* clang-format off */
    json_t *root = json_pack("{ss ss si si sI sI si si si si sb ss ss so so sf so so}",
        "kind", "matrix", "format", dataset->format,
        "genes", dataset->matrix.genes.count, "samples", dataset->matrix.samples.count,
        "missing", (json_int_t)summary->missing, "zeros", (json_int_t)summary->zeros,
        "constant_genes", summary->constant_genes, "empty_genes", summary->empty_genes,
        "repeated_genes", dataset->repeated_genes, "repeated_samples", dataset->repeated_samples,
        "raw_counts", diagnosis->kind == KC_VALUES_COUNTS,
        "values", kc_diagnosis_describe(diagnosis), "preparation", flags + (*flags != 0),
        "min", kc_json_real(summary->least), "max", kc_json_real(summary->most),
        "sum", summary->sum, "annotations", annotations, "preview", preview(&dataset->matrix));
    /* clang-format on */
    return kc_json_print_digits(root, 17, stream, error);
}

kc_status kc_matrix_describe(const kc_dataset *dataset, bool json, FILE *stream, kc_error *error)
{
    kc_matrix_summary summary = kc_matrix_summarise(&dataset->matrix);
    kc_diagnosis diagnosis;
    KC_CHECK(kc_diagnose(&diagnosis, &dataset->matrix,
                         kc_values_kind_of(&dataset->matrix, &summary), 0, error));
    if (json)
        return print_json(dataset, &summary, &diagnosis, stream, error);
    print_text(dataset, &summary, &diagnosis, stream);
    return KC_OK;
}
