/* kincc convert: any matrix to clean text or AnnData. */
#include "core/command.h"

#include "cli/matrix_files.h"

static const kc_option_group groups[] = {KC_MATRIX_FILE_GROUPS, {0}};

static kc_status run(void *settings, const kc_arguments *arguments, kc_error *error)
{
    (void)arguments;
    return kc_matrix_files_run(settings, NULL, NULL, error);
}

const kc_command kc_convert_command = {
    .name = "convert",
    .summary = "write any matrix as clean text or AnnData",
    .synopsis = "--input MATRIX --output FILE [OPTIONS]",
    .description = "Reads an expression matrix in any format, and writes it as tab-separated text "
                   "whose header starts with 'gene', or as AnnData. The values read back exactly.",
    .groups = groups,
    .settings_size = sizeof(kc_matrix_files),
    .run = run,
};
