/* What convert and prepare share: a matrix with its annotations, written out. */
#ifndef KC_WORKFLOW_STEPS_MATRIX_OUTPUT_H
#define KC_WORKFLOW_STEPS_MATRIX_OUTPUT_H

#include "workflow/step.h"

/* A step's settings start with these. */
typedef struct {
    const char *matrix, *annotations, *log;
    int32_t format;
} kc_matrix_output;

extern const kc_option kc_matrix_output_table[];

#define KC_MATRIX_OUTPUT_FILES                                                                     \
    {                                                                                              \
        {.option = "output"}, {.option = "output-amx"},                                            \
        {                                                                                          \
            .option = "log"                                                                        \
        }                                                                                          \
    }

kc_step_hook kc_matrix_output_settle, kc_matrix_output_write;

#endif
