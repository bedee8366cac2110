#include "engine/paths.h"

#include "core/output.h"
#include "io/journal/journal.h"
#include "io/matrix/read.h"

#include <string.h>
#include <sys/stat.h>

kc_status kc_paths_check_output(const char *output, const char *input, kc_error *error)
{
    static const char *const suffixes[] = {"", KC_REPORT_SUFFIX, KC_JOURNAL_SUFFIX};
    struct stat facts;
    if (strcmp(output, "-") == 0 || (stat(output, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return kc_fail_usage(error,
                             "%s: --output must name a file, not a folder, a pipe or a device; "
                             "kincc extract prints a network as text",
                             output);
    for (size_t i = 0; input && i < KC_COUNT_OF(suffixes); i++) {
        char *path = kc_memory_printf(error, "%s%s", output, suffixes[i]);
        kc_status status = path ? kc_matrix_check_output(path, input, error) : KC_FAILED;
        free(path);
        KC_CHECK(status);
    }
    kc_output trial;
    KC_CHECK(kc_output_open(&trial, output, error));
    kc_output_discard(&trial);
    return KC_OK;
}
