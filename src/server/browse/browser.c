#include "server/browse/browser.h"

#include "io/annotations/join.h"

static kc_status add_quoted(kc_names *quoted, const char *name, kc_error *error)
{
    json_t *string = kc_json_text(name);
    char *text = json_dumps(string, JSON_ENCODE_ANY);
    kc_status status =
        text ? kc_names_add(quoted, text, strlen(text), error) : kc_fail(error, "out of memory");
    free(text);
    json_decref(string);
    return status;
}

int kc_browser_compare_degrees(const void *first, const void *second, void *reader)
{
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    int64_t lead = kc_network_reader_degree(reader, a) - kc_network_reader_degree(reader, b);
    return lead ? (lead < 0 ? 1 : -1) : a - b;
}

static kc_status load(kc_browser *browser, const kc_browser_files *files, kc_error *error)
{
    KC_CHECK(kc_network_reader_open(&browser->reader, files->network, error));
    const kc_network_info *info = browser->info = kc_network_reader_info(browser->reader);
    KC_CHECK(kc_gene_info_read_beside(&browser->gene_info, files->network, &info->genes, error));
    KC_CHECK(KC_ALLOCATE(browser->by_degree, info->genes.count, error));
    for (int32_t gene = 0; gene < info->genes.count; gene++) {
        browser->by_degree[gene] = gene;
        KC_CHECK(add_quoted(&browser->quoted_genes, kc_names_get(&info->genes, gene), error));
        KC_CHECK(add_quoted(&browser->quoted_symbols, kc_browser_symbol(browser, gene), error));
    }
    qsort_r(browser->by_degree, (size_t)info->genes.count, sizeof(int32_t),
            kc_browser_compare_degrees, browser->reader);
    if (files->annotations)
        KC_CHECK(kc_annotations_join(&browser->annotations, &info->samples,
                                     &(kc_join_options){.path = files->annotations}, error));
    if (files->modules)
        KC_CHECK(kc_browser_load_modules(browser, files->modules, error));
    KC_CHECK(kc_adjacency_open(&browser->adjacency, browser->reader, files->index, error));
    const kc_catalogue *conditions = &browser->adjacency.conditions;
    for (int32_t test = 0; test < conditions->count; test++)
        KC_CHECK(add_quoted(&browser->quoted_conditions, conditions->tests[test].name, error));
    return files->modules ? kc_browser_link_modules(browser, error) : KC_OK;
}

kc_status kc_browser_open(kc_browser **browser, const kc_browser_files *files, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*browser, 1, error));
    pthread_mutex_init(&(*browser)->reader_lock, NULL);
    kc_status status = load(*browser, files, error);
    if (status != KC_OK) {
        kc_browser_close(*browser);
        *browser = NULL;
    }
    return status;
}

void kc_browser_close(kc_browser *browser)
{
    if (!browser)
        return;
    kc_adjacency_close(&browser->adjacency);
    kc_network_reader_close(browser->reader);
    pthread_mutex_destroy(&browser->reader_lock);
    kc_names_free(&browser->quoted_genes);
    kc_names_free(&browser->quoted_conditions);
    kc_annotations_free(&browser->annotations);
    free(browser->by_degree);
    free(browser->module_of);
    kc_names_free(&browser->quoted_symbols);
    kc_gene_info_free(&browser->gene_info);
    for (int32_t m = 0; m < browser->module_count; m++) {
        free(browser->modules[m].eigengene);
        json_decref(browser->modules[m].traits);
        json_decref(browser->modules[m].sets);
        json_decref(browser->modules[m].links);
    }
    free(browser->members);
    free(browser->modules);
    free(browser);
}

json_t *kc_browser_describe(const kc_browser *browser)
{
    const kc_network_info *info = browser->info;
    const kc_adjacency *adjacency = &browser->adjacency;
    json_t *conditions = json_array(), *history = json_array();
    int32_t linked = 0;
    for (int32_t gene = 0; gene < info->genes.count; gene++)
        linked += kc_network_reader_degree(browser->reader, gene) > 0;
    for (int32_t line = 0; line < info->history.count; line++)
        kc_json_append(&history, kc_json_text(kc_names_get(&info->history, line)));
    for (int32_t test = 0; test < adjacency->conditions.count; test++)
        kc_json_append(&conditions,
                       json_pack("{so sI}", "name",
                                 kc_json_text(adjacency->conditions.tests[test].name), "edges",
                                 (json_int_t)adjacency->condition_edges[test]));
    /* clang-format off */
    return json_pack("{ss si si sI si ss ss sb sf so sb sb so so so}",
        "digest", info->digest, "genes", info->genes.count, "samples", info->samples.count,
        "edges", (json_int_t)info->edges, "linked_genes", linked,
        "corrmethod", kc_corrmethod_names[info->params.corrmethod],
        "clusmethod", kc_clusmethod_names[info->params.clusmethod],
        "is_joined", info->params.is_joined, "min_r", adjacency->weakest, "history", history,
        "has_q", adjacency->q_column >= 0, "has_scores", adjacency->score_column >= 0,
        "conditions", conditions,
        "annotations", kc_json_names(&browser->annotations.names),
        "modules", browser->module_of ? json_integer(browser->module_count) : json_null());
    /* clang-format on */
}

json_t *kc_browser_list_annotations(const kc_browser *browser)
{
    json_t *list = json_array();
    const kc_annotations *annotations = &browser->annotations;
    for (int32_t i = 0; i < annotations->names.count; i++) {
        const kc_annotation *column = &annotations->columns[i];
        json_t *values = json_array();
        for (int32_t s = 0; s < browser->info->samples.count; s++) {
            const char *text = kc_annotation_text(column, s);
            kc_json_append(&values, text && column->numbers
                                        ? kc_json_real(column->numbers[column->codes[s]])
                                        : kc_json_text(text));
        }
        kc_json_append(&list, json_pack("{so ss so}", "name",
                                        kc_json_text(kc_names_get(&annotations->names, i)), "type",
                                        column->numbers ? "number" : "label", "values", values));
    }
    return list;
}

kc_status kc_browser_load_pair(kc_browser *browser, kc_pair pair, kc_matrix *matrix,
                               kc_gene_table **table, kc_edges *edges, kc_error *error)
{
    pthread_mutex_lock(&browser->reader_lock);
    kc_status status = kc_network_reader_submatrix(
        browser->reader, (int32_t[]){pair.target, pair.source}, 2, matrix, error);
    if (status == KC_OK)
        status = kc_network_reader_pair(browser->reader, pair, edges, error);
    pthread_mutex_unlock(&browser->reader_lock);
    KC_CHECK(status);
    return kc_gene_table_create(table, matrix, &browser->info->params, KC_GENE_TABLE_PLAIN, 1,
                                error);
}
