#include "fuzz.h"

#include "io/matrix/reading.h"
#include "io/matrix/write.h"
#include "io/text/clean.h"
#include "io/text/heading.h"

#include <ftw.h>
#include <limits.h>
#include <math.h>

static kc_fuzz_target *chosen;
static char folder[PATH_MAX / 2];

void kc_fuzz_register(const char *name, kc_fuzz_target *target)
{
    const char *wanted = getenv("KINCC_FUZZ_TARGET");
    if (wanted && strcmp(name, wanted) == 0)
        chosen = target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    assert(chosen && "KINCC_FUZZ_TARGET names a target");
    chosen(data, size);
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *kc_fuzz_file(const char *name, const void *data, size_t size)
{
    static char path[PATH_MAX];
    if (!*folder) {
        const char *base = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/kincc-fuzz-XXXXXX", base ? base : "/tmp");
        if (!mkdtemp(folder) || atexit(remove_folder) != 0)
            abort();
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    remove(path); /* some file systems flush a file that is overwritten */
    FILE *file = fopen(path, "we");
    if (!file || (size && fwrite(data, 1, size, file) != size) || fclose(file) != 0)
        abort();
    return path;
}

kc_span kc_fuzz_take(kc_span *rest, char separator)
{
    const char *end = rest->length ? memchr(rest->data, separator, rest->length) : NULL;
    kc_span taken = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = kc_span_after(*rest, taken.length + (end != NULL));
    return taken;
}

static void check_names(const kc_names *names)
{
    kc_error error;
    int32_t *first, repeats;
    if (kc_clean_find_repeats(names, &first, &repeats, &error) != KC_OK || repeats)
        abort();
    free(first);
    for (int32_t i = 0; i < names->count; i++) {
        kc_span name = kc_clean_span(names, i);
        assert(name.length > 0 && strlen(name.data) == name.length && kc_clean_is_utf8(name));
    }
}

void kc_fuzz_check_annotations(const kc_annotations *annotations, int32_t samples)
{
    check_names(&annotations->names);
    for (int32_t i = 0; i < annotations->names.count; i++) {
        const kc_annotation *column = &annotations->columns[i];
        check_names(&column->levels);
        for (int32_t sample = 0; sample < samples; sample++)
            assert(column->codes[sample] >= -1 && column->codes[sample] < column->levels.count);
    }
}

static bool same_names(const kc_names *a, const kc_names *b)
{
    return a->text.length == b->text.length && !memcmp(a->text.data, b->text.data, a->text.length);
}

/* Renaming can lengthen a name past the limit. */
static bool has_short_names(const kc_matrix *matrix)
{
    return matrix->genes.text.length + matrix->samples.text.length < KC_MAX_NAME_BYTES;
}

static void check_round_trip(const kc_matrix *matrix, size_t cells)
{
    kc_error error;
    kc_dataset again;
    char *text;
    size_t length;
    kc_output output = {.path = "memory", .stream = open_memstream(&text, &length)};
    if (kc_matrix_write_text(matrix, false, 1, &output, &error) != KC_OK || fclose(output.stream))
        abort();
    const char *path = kc_fuzz_file("again.tsv", text, length);
    free(text);
    kc_read_options layout = {.threads = 1, .id_column = "gene", .columns = "*"};
    if (kc_dataset_read(&again, path, &layout, NULL, &error) != KC_OK)
        abort();
    /* Genes can look like samples or totals once they are in a table. */
    if (!again.omissions.names.count &&
        !kc_heading_sample_accession(kc_clean_span(&again.matrix.samples, 0))) {
        assert(same_names(&matrix->genes, &again.matrix.genes) &&
               same_names(&matrix->samples, &again.matrix.samples));
        assert(memcmp((void *)matrix->values, (void *)again.matrix.values, cells * sizeof(float)) ==
               0);
    }
    kc_dataset_free(&again);
}

void kc_fuzz_read_matrix(const char *path, kc_read_options options)
{
    kc_error error = {""};
    kc_dataset dataset;
    options.threads = 1;
    options.max_memory = 1 << 20;
    if (kc_dataset_read(&dataset, path, &options, NULL, &error) != KC_OK) {
        assert(error.message[0] && !dataset.matrix.values);
        return;
    }
    const kc_matrix *matrix = &dataset.matrix;
    size_t cells = (size_t)matrix->genes.count * (size_t)matrix->samples.count;
    assert(matrix->genes.count >= 1 && matrix->samples.count >= 2);
    check_names(&matrix->genes);
    check_names(&matrix->samples);
    kc_fuzz_check_annotations(&dataset.annotations, matrix->samples.count);
    for (size_t i = 0; i < cells; i++) {
        uint32_t bits;
        memcpy(&bits, &matrix->values[i], sizeof bits);
        assert(isfinite(matrix->values[i]) || bits == 0x7fc00000);
    }
    if (has_short_names(matrix))
        check_round_trip(matrix, cells);
    kc_dataset_free(&dataset);
}
