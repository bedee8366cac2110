/* kincc dump: the metadata of one of KINC's files as JSON, or its records as text. */
#include "cli/kinc/kinc.h"

#include "io/kinc/bytes.h"
#include "io/kinc/cursor.h"

enum { PART_SYSTEM, PART_USER, PART_RECORDS };
static const char *const part_names[] = {"system", "user", "records", NULL};

static void print_payload(const kc_kinc_file *file, const uint8_t *payload)
{
    size_t length = kc_kinc_payload_bytes(file->shape);
    if (file->shape.kind == KC_KINC_CCM) {
        putchar('\t');
        for (int32_t s = 0; s < file->shape.samples; s++)
            putchar("0123456789abcdef"[payload[s / 2] >> s % 2 * 4 & 15]);
    } else if (file->shape.kind == KC_KINC_CSM) {
        for (size_t at = 0; at < length; at += 8)
            printf("\t%.17g", kc_kinc_get_double(payload + at, file->little_floats));
    } else {
        for (size_t at = 0; at < length; at += 4)
            printf("\t%.9g", kc_kinc_get_float(payload + at, file->little_floats));
    }
    putchar('\n');
}

static kc_status print_records(const kc_kinc_file *file, kc_error *error)
{
    kc_status status;
    kc_kinc_cursor cursor = {.file = file};
    if (file->shape.kind == KC_KINC_EMX)
        return kc_fail_usage(error, "%s: kincc run export-emx prints an .emx", file->path);
    KC_TRY(kc_kinc_cursor_seek(&cursor, KC_KINC_KEY_START, KC_KINC_KEY_END, error));
    while (cursor.payload && !ferror(stdout)) {
        printf("%d\t%d\t%d", cursor.key.x, cursor.key.y, cursor.key.k + 1);
        print_payload(file, cursor.payload);
        KC_TRY(kc_kinc_cursor_advance(&cursor, error));
    }
cleanup:
    kc_bytes_free(&cursor.buffer);
    return status;
}

static kc_status run(void *settings, const kc_arguments *arguments, kc_error *error)
{
    kc_status status;
    kc_kinc_file file;
    int32_t part;
    (void)settings;
    if (kc_options_choose("", part_names, arguments->operands[1], &part, error) != KC_OK)
        return kc_fail_usage(error, "'%s' is not system, user or records", arguments->operands[1]);
    if (kc_command_is_worker_rank())
        return KC_OK;
    KC_TRY(kc_kinc_file_open(&file, arguments->operands[0], KC_KINC_ANY_KIND, error));
    if (part == PART_RECORDS) {
        status = print_records(&file, error);
    } else {
        json_dumpf(part == PART_USER ? file.user : file.system, stdout,
                   JSON_INDENT(4) | JSON_SORT_KEYS);
        putchar('\n');
    }
cleanup:
    kc_kinc_file_close(&file);
    return status;
}

const kc_command kc_kinc_dump_command = {
    .name = "dump",
    .summary = "print the metadata or the records of one of KINC's files",
    .synopsis = "FILE system|user|records",
    .description = "Prints as JSON what made an .emx, .ccm, .cmx, .csm or .cpm (system), or its "
                   "names (user). With records, it prints a tab-separated line for each edge.",
    .groups = (const kc_option_group[]){{0}},
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
