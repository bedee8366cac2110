#include "workflow/read_options.h"

static const char *const duplicates[] = {"rename", "mean", "max", "first", NULL};
static const char *const marks[] = {"auto", "point", "comma", NULL};
static const char *const answers[] = {"auto", "yes", "no", NULL};

#define READ(field) .offset = offsetof(kc_read_options, field)
#define FEATURES(field) .offset = offsetof(kc_feature_options, field)
#define JOIN(field) .offset = offsetof(kc_join_options, field)

/* clang-format off */
const kc_option kc_read_option_table[] = {
    {.name = "transpose", .kind = KC_OPTION_SWITCH, READ(transpose),
     .help = "the file has its genes in columns and its samples in rows"},
    {.name = "id-column", .kind = KC_OPTION_TEXT, READ(id_column), .placeholder = "COLUMN",
     .help = "the heading or number of the column of names; none numbers the rows"},
    {.name = "columns", .kind = KC_OPTION_TEXT, READ(columns), .placeholder = "LIST",
     .help = "the only columns of values: headings, numbers, ranges such as 5-20, or patterns "
             "such as 'LFQ intensity *'"},
    {.name = "ignore-columns", .kind = KC_OPTION_TEXT, READ(ignore_columns), .placeholder = "LIST",
     .help = "columns to leave out, listed in the same way"},
    {.name = "keep-columns", .kind = KC_OPTION_TEXT, READ(keep_columns), .placeholder = "LIST",
     .help = "columns that are samples, however unlike the others"},
    {.name = "duplicates", .kind = KC_OPTION_CHOICE, READ(duplicates), .choices = duplicates,
     .initial = "rename", .help = "what becomes of genes that share a name"},
    {.name = "encoding", .kind = KC_OPTION_TEXT, READ(encoding), .placeholder = "NAME",
     .help = "of the text, such as windows-1252 (default: UTF-8, or its byte-order mark's)"},
    {.name = "delimiter", .kind = KC_OPTION_TEXT, READ(delimiter), .placeholder = "NAME",
     .help = "tab, comma, semicolon, space or pipe (default: detected)"},
    {.name = "decimal", .kind = KC_OPTION_CHOICE, READ(decimal), .choices = marks,
     .initial = "auto", .help = "the decimal mark; the other one may then group thousands"},
    {.name = "missing-value", .kind = KC_OPTION_TEXT, READ(missing), .placeholder = "TEXT",
     .help = "one more spelling of a missing value in a table, such as -999"},
    {.name = "header", .kind = KC_OPTION_CHOICE, READ(header), .choices = answers,
     .initial = "auto", .help = "whether the table's first row names the samples"},
    {.name = "sheet", .kind = KC_OPTION_TEXT, READ(sheet), .placeholder = "SHEET",
     .help = "the name or number of a workbook's sheet"},
    {.name = "layer", .kind = KC_OPTION_TEXT, READ(layer), .placeholder = "NAME",
     .help = "a layer of an AnnData or loom file, or raw"},
    {0},
};

const kc_option kc_join_option_table[] = {
    {.name = "amx", .kind = KC_OPTION_INPUT, JOIN(path), .placeholder = "TABLE",
     .help = "sample annotations, a row for each sample; they add to those inside the matrix"},
    {.name = "amx-sample-column", .kind = KC_OPTION_TEXT, JOIN(sample_column), .placeholder = "COLUMN",
     .help = "the table's column of sample names (default: the one that names the most)"},
    {.name = "amx-encoding", .kind = KC_OPTION_TEXT, JOIN(encoding), .placeholder = "NAME",
     .help = "the table's encoding (default: UTF-8, or its byte-order mark's)"},
    {.name = "amx-delimiter", .kind = KC_OPTION_TEXT, JOIN(delimiter), .placeholder = "NAME",
     .help = "the table's delimiter (default: detected)"},
    {.name = "amx-sheet", .kind = KC_OPTION_TEXT, JOIN(sheet), .placeholder = "SHEET",
     .help = "the table's sheet in a workbook (default: the first)"},
    {.name = "amx-missing", .kind = KC_OPTION_TEXT, JOIN(missing), .placeholder = "TEXT",
     .help = "one more spelling of a missing annotation"},
    {0},
};

const kc_option kc_feature_option_table[] = {
    {.name = "feat-tests", .kind = KC_OPTION_TEXT, FEATURES(tests), .placeholder = "COLUMN,...",
     .help = "the annotations to test (default: all that can be tested)"},
    {.name = "feat-types", .kind = KC_OPTION_TEXT, FEATURES(types),
     .placeholder = "COLUMN:TYPE,...",
     .help = "categorical, quantitative or ordinal (default: quantitative for amounts with over "
             "two values, else categorical)"},
    {.name = "donor", .kind = KC_OPTION_TEXT, FEATURES(donor), .placeholder = "COLUMN",
     .help = "the annotation that tells whose each cell or sample is; tests are then across donors"},
    {0},
};
/* clang-format on */
