/* AnnData, loom and 10x files, built from lines of text, so that our readers are tested and not
 * HDF5's. A line is a letter, a path, and words:
 *   s, f, i, d, b  a list of strings, fixed-length strings, integers, reals or booleans
 *   m              a matrix: its number of columns, then its values
 *   t              a table with an index and a member "x" of integers
 *   a              an attribute: its name, then its strings
 *   o              options: the layer, then the column of names */
#include "../fuzz.h"

#include "io/matrix/h5.h"

enum { MAX_WORDS = 64, WORD_BYTES = 24 };

typedef struct {
    char words[MAX_WORDS][WORD_BYTES];
    const char *pointers[MAX_WORDS];
    double numbers[MAX_WORDS];
    int8_t flags[MAX_WORDS];
    struct table_row {
        char index[WORD_BYTES];
        int8_t x;
    } rows[MAX_WORDS];
    hsize_t count;
} line_words;

static void split(kc_span line, line_words *out)
{
    for (*out = (line_words){0}; line.length && out->count < MAX_WORDS; out->count++) {
        kc_span word = kc_fuzz_take(&line, ' ');
        char *text = out->words[out->count];
        memcpy(text, word.data, KC_MIN(word.length, WORD_BYTES - 1));
        memcpy(out->rows[out->count].index, text, WORD_BYTES);
        out->pointers[out->count] = text;
        out->numbers[out->count] = strtod(text, NULL);
        out->flags[out->count] = (int8_t)(*text == '1');
        out->rows[out->count].x = (int8_t)(strlen(text) - 2);
    }
}

static hid_t new_string(size_t size)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    return type;
}

static void put(hid_t file, const char *path, hid_t stored, hid_t memory, int rank,
                const hsize_t *shape, const void *items)
{
    KC_H5_ID links = H5Pcreate(H5P_LINK_CREATE);
    KC_H5_ID space = H5Screate_simple(rank, shape, NULL);
    H5Pset_create_intermediate_group(links, true);
    KC_H5_ID dataset = H5Dcreate2(file, path, stored, space, links, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, items);
}

static void build(hid_t file, char kind, const line_words *line)
{
    const char *path = line->words[0];
    const int8_t no = 0, yes = 1;
    hsize_t count = line->count - 1, columns = strtoul(line->words[1], NULL, 10) % MAX_WORDS;
    KC_H5_ID text = new_string(H5T_VARIABLE);
    KC_H5_ID fixed = new_string(WORD_BYTES);
    if (kind == 's') {
        put(file, path, text, text, 1, &count, line->pointers + 1);
    } else if (kind == 'f') {
        put(file, path, fixed, fixed, 1, &count, line->words + 1);
    } else if (kind == 'i' || kind == 'd') {
        put(file, path, kind == 'i' ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE, 1,
            &count, line->numbers + 1);
    } else if (kind == 'b') {
        KC_H5_ID flag = H5Tenum_create(H5T_NATIVE_INT8);
        H5Tenum_insert(flag, "FALSE", &no);
        H5Tenum_insert(flag, "TRUE", &yes);
        put(file, path, flag, flag, 1, &count, line->flags + 1);
    } else if (kind == 'm' && count && columns) {
        put(file, path, H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE, 2,
            (hsize_t[]){(count - 1) / columns, columns}, line->numbers + 2);
    } else if (kind == 't') {
        KC_H5_ID row = H5Tcreate(H5T_COMPOUND, sizeof(struct table_row));
        H5Tinsert(row, "index", 0, fixed);
        H5Tinsert(row, "x", offsetof(struct table_row, x), H5T_NATIVE_INT8);
        put(file, path, row, row, 1, &count, line->rows + 1);
    } else if (kind == 'a' && count--) {
        KC_H5_ID space = H5Screate_simple(1, &count, NULL);
        KC_H5_ID attribute = H5Acreate_by_name(file, path, line->words[1], text, space, H5P_DEFAULT,
                                               H5P_DEFAULT, H5P_DEFAULT);
        H5Awrite(attribute, text, line->pointers + 2);
    }
}

KC_FUZZ_TARGET(hdf5)
{
    static line_words line, asked;
    kc_span rest = {(const char *)data, size};
    const char *path = kc_fuzz_file("matrix.h5", "", 0);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    asked = (line_words){0};
    while (rest.length) {
        kc_span text = kc_fuzz_take(&rest, '\n');
        if (text.length < 3)
            continue;
        split(kc_span_after(text, 2), *text.data == 'o' ? &asked : &line);
        if (*text.data != 'o')
            build(file, *text.data, &line);
    }
    H5Fclose(file);
    kc_fuzz_read_matrix(path, (kc_read_options){.layer = *asked.words[0] ? asked.words[0] : NULL,
                                                .id_column = asked.pointers[1]});
    assert(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE) == 0);
}
