#include "cli/outputs.h"

#include <stdlib.h>
#include <string.h>

/* Neither need exist yet, so their folders are compared through the temporary files. */
bool kc_outputs_are_one(const kc_output *first, const kc_output *second)
{
    if (!first->target || !second->target)
        return strcmp(first->path, second->path) == 0;
    const char *names[] = {basename(first->target), basename(second->target)};
    char *paths[] = {realpath(first->temporary, NULL), realpath(second->temporary, NULL)};
    bool same = paths[0] && paths[1] && strcmp(names[0], names[1]) == 0 &&
                strlen(paths[0]) == strlen(paths[1]) &&
                strncmp(paths[0], paths[1], (size_t)(basename(paths[0]) - paths[0])) == 0;
    free(paths[0]);
    free(paths[1]);
    return same;
}
