#include "cli/module_options.h"

#include "analysis/modules/enrichment.h"

#define LEIDEN(field) offsetof(kc_leiden_options, field)
#define SETS(field) offsetof(kc_set_test_options, field)

const kc_option kc_leiden_option_table[] = {
    {"resolution", KC_OPTION_REAL, LEIDEN(resolution), "X", .initial = "1", .max = 1e6,
     .help = "higher gives more and smaller modules"},
    {"leiden-rounds", KC_OPTION_INT, LEIDEN(rounds), "N", .min = 1, .max = 10000,
     .help = "improve the modules at most this often (default: 4, or 2 above 5 million links)"},
    {"leiden-seed", KC_OPTION_LONG, LEIDEN(seed), "N", .initial = "1", .max = 1e15,
     .help = "for the order in which genes are visited"},
    {0},
};

const kc_option kc_set_test_option_table[] = {
    {"gene-sets", KC_OPTION_TEXT, SETS(file.path), "FILE",
     .help = "test each module for these sets: a GMT file, or a table of sets and genes"},
    {"gene-sets-format", KC_OPTION_CHOICE, SETS(file.layout), .initial = "auto",
     .choices = kc_gene_set_layout_names, .help = "the file's layout"},
    {"gene-sets-column", KC_OPTION_TEXT, SETS(file.set_column), "COLUMN",
     .help = "the table's column of sets, where several could be"},
    {"background", KC_OPTION_CHOICE, SETS(background), .initial = "linked",
     .choices = kc_background_names,
     .help = "compare with the genes that have a link, or with all of the matrix"},
    {"annotated-only", KC_OPTION_SWITCH, SETS(annotated_only),
     .help = "leave the genes that are in no set out of the background"},
    {"min-set-genes", KC_OPTION_INT, SETS(min_genes), "N", .initial = "3", .min = 1, .max = 1e9,
     .help = "test only sets with so many genes in the background"},
    {"max-set-genes", KC_OPTION_INT, SETS(max_genes), "N", .min = 1, .max = 1e9,
     .help = "and no more than this (default: no limit)"},
    {0},
};

kc_status kc_options_refuse_unless(bool applies, const kc_option *table, const char *needs,
                                   const kc_arguments *arguments, kc_error *error)
{
    for (; table->name && !applies; table++)
        if (kc_options_given(arguments, table->name))
            return kc_fail_usage(error, "--%s needs %s", table->name, needs);
    return KC_OK;
}
