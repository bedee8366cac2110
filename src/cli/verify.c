#include "analysis/inspect/verify/verify.h"
#include "core/command.h"

typedef struct {
    kc_verify_options verify;
    bool json;
} verify_settings;

#define FIELD(name) offsetof(verify_settings, name)

static const kc_option check_options[] = {
    {"full", KC_OPTION_SWITCH, FIELD(verify.full),
     .help = "Read every checksum and recompute every pair. Takes about as long as building the "
             "network did."},
    {"pairs", KC_OPTION_LONG, FIELD(verify.pairs), "N", .min = 1, .max = 1e8,
     .help = "Recompute up to N pairs that have edges, and N that have none. By default, as many "
             "as take a few seconds."},
    {"seed", KC_OPTION_LONG, FIELD(verify.seed), "N", "1", .min = 0, .max = 0x1p53,
     .help = "Chooses the sample."},
    {"json", KC_OPTION_SWITCH, FIELD(json), .help = "Print the result as JSON."},
    {0},
};

static const kc_option device_options[] = {
    {"backend", KC_OPTION_CHOICE, FIELD(verify.backend), .initial = "cpu",
     .choices = kc_backend_names, .help = "What to recompute on."},
    {"isa", KC_OPTION_CHOICE, FIELD(verify.isa), .initial = "auto", .choices = kc_isa_names,
     .help = "The instruction set of the cpu back end."},
    {"threads", KC_OPTION_INT, FIELD(verify.threads), "N", .min = 1, .max = 4096,
     .help = "CPU threads. By default, one for each core."},
    {0},
};

static const kc_option_group groups[] = {
    {"What to check", check_options, .offset = 0},
    {"Hardware", device_options, .offset = 0},
    {0},
};

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    const verify_settings *settings = untyped;
    const char *path = arguments->operands[0];
    if (settings->verify.full && kc_options_given(arguments, "pairs"))
        return kc_fail_usage(error, "--full recomputes every pair; leave out --pairs or --full");

    kc_status status;
    kc_network_reader *reader = NULL;
    kc_verify_result result;
    KC_TRY(kc_network_reader_open(&reader, path, error));
    KC_TRY(kc_verify_run(reader, path, &settings->verify, &result, error));
    const kc_network_info *info = kc_network_reader_info(reader);
    if (settings->json)
        KC_TRY(kc_verify_print_json(&result, info, &settings->verify, stdout, error));
    else
        kc_verify_print(&result, info, &settings->verify, stdout);
    if (!kc_verify_passed(&result)) {
        fflush(stdout);
        status = kc_fail(error, "%s: failed verification", path);
    }
cleanup:
    kc_network_reader_close(reader);
    return status;
}

const kc_command kc_verify_command = {
    .name = "verify",
    .summary = "check a network's checksums, and recompute its pairs",
    .synopsis = "NET.h5 [OPTIONS]",
    .description = "Checks the file's checksums. Then recomputes a seeded sample of pairs, with "
                   "edges and without, from the matrix and options in the file, and compares every "
                   "bit. Takes seconds at any size.\n"
                   "The exit status is 0 if all is well, and 1 if not.",
    .groups = groups,
    .settings_size = sizeof(verify_settings),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
