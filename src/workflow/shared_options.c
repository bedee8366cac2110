#include "workflow/shared_options.h"

#include "engine/progress.h"
#include "workflow/read_options.h"

#define AT(field) offsetof(kc_workflow_settings, field)
#define FIELD(field) .offset = AT(field)

/* clang-format off */
static const kc_option matrix_input[] = {
    {.name = "input", .kind = KC_OPTION_INPUT, FIELD(input), .placeholder = "MATRIX", .required = true,
     .help = "the expression matrix, in any format of kincc-formats(7); - is stdin"},
    {0},
};

static const kc_option network_input[] = {
    {.name = "input", .kind = KC_OPTION_INPUT, FIELD(input), .placeholder = "NET.h5",
     .required = true, .help = "the network to read"},
    {0},
};

static const kc_option folder_input[] = {
    {.name = "input", .kind = KC_OPTION_INPUT, FIELD(input), .placeholder = "DIR",
     .required = true, .help = "a folder of results from kincc network"},
    {0},
};

static const kc_option network_output[] = {
    {.name = "output", .kind = KC_OPTION_OUTPUT, FIELD(output), .placeholder = "NET.h5",
     .help = "the network to write"},
    {0},
};

static const kc_option folder_output[] = {
    {.name = "output", .kind = KC_OPTION_OUTPUT, FIELD(output), .placeholder = "DIR",
     .help = "the folder for the results; it is made if need be"},
    {0},
};

static const kc_option gene_options[] = {
    {.name = "gene-info", .kind = KC_OPTION_INPUT, FIELD(gene_info), .placeholder = "TABLE",
     .help = "the genes' symbols and descriptions (default: those that came with the matrix)"},
    {0},
};

static const kc_option thread_options[] = {
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(resources.threads), .placeholder = "N",
     .max = 4096, .help = "threads to use (default: every core, or under mpirun a rank's share)"},
    {0},
};

static const kc_option engine_options[] = {
    {.name = "backend", .kind = KC_OPTION_TEXT, FIELD(resources.backends), .placeholder = "NAME[,...]",
     .initial = "auto",
     .help = "auto, serial, cpu, cuda or opencl; a list is dealt to the ranks in turn, and one "
             "process uses them all"},
    {.name = "isa", .kind = KC_OPTION_CHOICE, FIELD(resources.isa), .choices = kc_isa_names,
     .initial = "auto", .help = "the instructions of the cpu back end"},
    {.name = "max-memory", .kind = KC_OPTION_SIZE, FIELD(resources.max_memory), .placeholder = "SIZE",
     .help = "most memory on each machine, such as 8G (default: what the cgroup, Slurm or the "
             "machine allows)"},
    {.name = "device-memory", .kind = KC_OPTION_SIZE, FIELD(resources.device_memory),
     .placeholder = "SIZE", .help = "most memory on each GPU (default: --max-memory if it is "
                                    "given, else what is free)"},
    {.name = "audit", .kind = KC_OPTION_BOOL, FIELD(resources.audit), .initial = "true",
     .help = "recompute a sample of each device's work, and drop a device that is wrong"},
    {.name = "progress", .kind = KC_OPTION_CHOICE, FIELD(resources.progress),
     .choices = kc_progress_names, .initial = "auto",
     .help = "auto draws a bar on a terminal, and prints lines elsewhere"},
    {0},
};
/* clang-format on */

kc_option_group *kc_shared_options_of_files(kc_option_group *end, unsigned traits)
{
    *end++ = (kc_option_group){"Options",
                               traits & KC_READS_FOLDER    ? folder_input
                               : traits & KC_READS_NETWORK ? network_input
                                                           : matrix_input,
                               .use = 0};
    if (traits & KC_WRITES_NETWORK || !traits)
        *end++ = (kc_option_group){"Options", traits ? network_output : folder_output, .use = 0};
    return end;
}

kc_option_group *kc_shared_options_of_the_rest(kc_option_group *end, unsigned traits)
{
    if (traits & KC_READS_GENE_INFO)
        *end++ = (kc_option_group){"Gene symbols", gene_options, .use = 0};
    if (traits & KC_SCORES_PAIRS)
        *end++ = (kc_option_group){KC_RUNNING_TITLE, engine_options, .use = KC_NO_EFFECT};
    *end++ = (kc_option_group){KC_RUNNING_TITLE, thread_options, .use = KC_NO_EFFECT};
    if (traits & KC_READS_MATRIX)
        *end++ = (kc_option_group){"Reading the matrix", kc_read_option_table, .offset = AT(read)};
    if (traits & (KC_READS_ANNOTATIONS | KC_READS_FEATURES))
        *end++ = (kc_option_group){"Sample annotations", kc_join_option_table, .offset = AT(join)};
    if (traits & KC_READS_FEATURES)
        *end++ = (kc_option_group){"Tests of the annotations", kc_feature_option_table,
                                   .offset = AT(features),
                                   .needs = traits & KC_READS_MATRIX ? NULL : "amx"};
    return end;
}
