#include "analysis/prepare/describe.h"

#include "analysis/prepare/diagnosis.h"
#include "analysis/prepare/single_cells.h"
#include "core/json.h"
#include "io/matrix/samples.h"
#include "io/text/clean.h"
#include "kernels/spec.h"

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

static kc_status show_sample(void *corner, int32_t sample, kc_sparse_entry *entries, int32_t count,
                             kc_error *error)
{
    (void)error;
    for (int32_t i = 0; i < count; i++)
        if (entries[i].gene < SHOWN)
            ((float *)corner)[entries[i].gene * SHOWN + sample] = entries[i].value;
    return KC_OK;
}

static kc_status find_corner(const kc_dataset *dataset, float *corner, kc_error *error)
{
    bool *wanted;
    KC_CHECK(KC_ALLOCATE(wanted, dataset->matrix.samples.count + SHOWN, error));
    memset(wanted, true, SHOWN);
    kc_status status = kc_dataset_visit(dataset, wanted, show_sample, corner, error);
    free(wanted);
    return status;
}

static json_t *preview(const kc_matrix *matrix, const float *corner)
{
    json_t *rows = json_array();
    for (int32_t gene = 0; gene < KC_MIN(matrix->genes.count, SHOWN); gene++) {
        json_t *row = json_array();
        for (int32_t i = 0; i < KC_MIN(matrix->samples.count, SHOWN); i++)
            json_array_append_new(row, kc_json_real(corner[gene * SHOWN + i]));
        json_array_append_new(rows, row);
    }
    return json_pack("{so so so}", "genes", first_names(&matrix->genes), "samples",
                     first_names(&matrix->samples), "values", rows);
}

static kc_status print_json(const kc_dataset *dataset, const kc_matrix_summary *summary,
                            const kc_diagnosis *diagnosis, bool are_counts, FILE *stream,
                            kc_error *error)
{
    float corner[SHOWN * SHOWN] = {0};
    KC_CHECK(find_corner(dataset, corner, error));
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
        "raw_counts", are_counts,
        "values", kc_diagnosis_describe(diagnosis), "preparation", flags + (*flags != 0),
        "min", kc_json_real(summary->least), "max", kc_json_real(summary->most),
        "sum", summary->sum, "annotations", annotations, "preview", preview(&dataset->matrix, corner));
    /* clang-format on */
    return kc_json_print_digits(root, 17, stream, error);
}

kc_status kc_matrix_describe(kc_dataset *dataset, bool json, FILE *stream, kc_error *error)
{
    int32_t samples = dataset->matrix.samples.count;
    kc_matrix_summary summary;
    kc_single_cells cells;
    kc_diagnosis diagnosis;
    KC_CHECK(kc_dataset_summarise(dataset, &summary, error));
    KC_CHECK(kc_single_cells_examine(&cells, dataset, error));
    if (cells.are_cells && cells.counts != KC_COUNTS_LOST) {
        diagnosis =
            kc_diagnose_cells(samples, !kc_annotations_mark_cells(&dataset->annotations, samples));
    } else if (dataset->sparse && (cells.are_cells || samples > KC_MAX_SAMPLES)) {
        diagnosis = (kc_diagnosis){KC_VALUES_TO_POOL, .pools = true};
    } else {
        KC_CHECK(kc_dataset_make_dense(dataset, error));
        KC_CHECK(kc_diagnose(&diagnosis, &dataset->matrix,
                             kc_values_kind_of(&dataset->matrix, &summary), 0, error));
    }
    bool are_counts =
        diagnosis.kind == KC_VALUES_COUNTS || (cells.are_cells && cells.counts == KC_COUNTS_PLAIN);
    if (json)
        return print_json(dataset, &summary, &diagnosis, are_counts, stream, error);
    print_text(dataset, &summary, &diagnosis, stream);
    return KC_OK;
}
