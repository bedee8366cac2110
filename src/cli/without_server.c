/* What ./configure --without-server leaves of the server's commands. */
#include "core/command.h"

#define REASON                                                                                     \
    "this kincc was built without the server; build it again with ./configure --with-server"

static kc_status refuse(void *settings, const kc_arguments *arguments, kc_error *error)
{
    (void)settings, (void)arguments;
    return kc_fail(error, REASON);
}

static const kc_option_group no_options[] = {{0}};

#define LEFT_OUT(word)                                                                             \
    const kc_command kc_##word##_command = {.name = #word,                                         \
                                            .summary = "(not in this build)",                      \
                                            .synopsis = "",                                        \
                                            .description = REASON,                                 \
                                            .groups = no_options,                                  \
                                            .settings_size = 1,                                    \
                                            .parses_itself = true,                                 \
                                            .run = refuse}

LEFT_OUT(view);
LEFT_OUT(serve);
LEFT_OUT(submit);
LEFT_OUT(jobs);
