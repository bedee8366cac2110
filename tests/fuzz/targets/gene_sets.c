/* Symbols, and gene sets in each layout, for the genes a, b, c, 1 and "d e". */
#include "../fuzz.h"

#include "analysis/modules/gene_sets.h"

static void check(const kc_gene_sets *sets, int32_t genes)
{
    assert(sets->names.count > 0 && sets->descriptions.count == sets->names.count);
    assert(sets->starts[0] == 0);
    for (int32_t set = 0; set < sets->names.count; set++) {
        assert(set == 0 ||
               strcmp(kc_names_get(&sets->names, set - 1), kc_names_get(&sets->names, set)) < 0);
        assert(sets->starts[set] < sets->starts[set + 1]);
        for (int64_t i = sets->starts[set], last = -1; i < sets->starts[set + 1]; i++) {
            assert(sets->genes[i] > last && sets->genes[i] < genes);
            last = sets->genes[i];
        }
    }
}

KC_FUZZ_TARGET(gene_sets)
{
    static const char *const known[] = {"b", "a", "c", "1", "d e"};
    kc_error error;
    kc_names genes = {0};
    for (size_t i = 0; i < KC_COUNT_OF(known); i++)
        if (kc_names_add(&genes, known[i], strlen(known[i]), &error) != KC_OK)
            abort();
    const char *path = kc_fuzz_file("sets", data, size);
    kc_gene_info info = {0};
    if (kc_gene_info_read(&info, path, &genes, &error) != KC_OK)
        kc_gene_info_free(&info);
    for (int32_t layout = 0; layout < KC_SETS_LAYOUTS; layout++) {
        kc_gene_sets sets;
        if (kc_gene_sets_read(&sets, &(kc_gene_set_file){path, layout, NULL}, &genes, &info,
                              &error) == KC_OK)
            check(&sets, genes.count);
        kc_gene_sets_free(&sets);
    }
    kc_gene_info_free(&info);
    kc_names_free(&genes);
}
