/* Questions about one network. */
#include "server/routes.h"

#include "core/options.h"

enum { MOST_GENES = 10000, DEEPEST_SUBGRAPH_PAGE = 200000 };

static kc_status find_gene(kc_call *call, const char *argument, int32_t *gene)
{
    const char *name = kc_call_argument(call, argument);
    if (!name)
        return kc_fail_usage(&call->error, "the parameter %s is required; it names a gene",
                             argument);
    if ((*gene = kc_network_reader_find_gene(call->browser->reader, name)) < 0)
        return kc_refuse(call, 404, "this network has no gene called '%s'", name);
    return KC_OK;
}

static kc_status find_module(kc_call *call, const char *text, const kc_browser_module **module)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (*end || !(*module = kc_browser_find_module(call->browser, number)))
        return kc_refuse(call, 404, "this network has no module %s%s", text,
                         call->browser->module_of ? "" : "; its modules have not been found yet");
    return KC_OK;
}

static kc_status read_query(kc_call *call, kc_graph_query *query)
{
    static const char *const signs[] = {"any", "positive", "negative", NULL};
    const kc_adjacency *adjacency = &call->browser->adjacency;
    const char *sign = kc_call_argument(call, "sign"), *order = kc_call_argument(call, "order");
    const char *condition = kc_call_argument(call, "condition");
    kc_edge_filter *filter = &query->filter;
    *query = (kc_graph_query){.filter = {.max_r = 1, .max_q = INFINITY, .condition = -1}};
    KC_CHECK(kc_call_page(call, &query->page));
    KC_CHECK(kc_call_real(call, "min_r", 0, 1, &filter->min_r));
    KC_CHECK(kc_call_real(call, "max_r", 0, 1, &filter->max_r));
    KC_CHECK(kc_call_real(call, "max_q", 0, 1, &filter->max_q));
    if (sign && kc_options_choose("sign", signs, sign, &filter->sign, &call->error) != KC_OK)
        return kc_fail_usage(&call->error, "sign: '%s' is not any, positive or negative", sign);
    KC_CHECK(kc_call_integer(call, "max_rank", 1, INT32_MAX, &filter->max_rank));
    if (order && strcmp(order, "r") != 0 && !(query->by_score = strcmp(order, "score") == 0))
        return kc_fail_usage(&call->error, "order: '%s' is not r or score", order);
    if (isfinite(filter->max_q) && adjacency->q_column < 0)
        return kc_fail_usage(&call->error, "this network has no q-values to filter by");
    if ((filter->max_rank || query->by_score) && adjacency->score_column < 0)
        return kc_fail_usage(&call->error, "this network has no scores or ranks to go by");
    for (int32_t test = 0; condition && test < adjacency->conditions.count; test++)
        if (strcmp(adjacency->conditions.tests[test].name, condition) == 0)
            filter->condition = test;
    if (condition && filter->condition < 0)
        return kc_fail_usage(&call->error, "this network has no condition called '%s'", condition);
    return KC_OK;
}

kc_status kc_api_genes(kc_call *call)
{
    const char *text = kc_call_argument(call, "search"), *number = kc_call_argument(call, "module");
    const kc_browser_module *module = NULL;
    kc_paging page;
    KC_CHECK(kc_call_page(call, &page));
    if (number)
        KC_CHECK(find_module(call, number, &module));
    return kc_reply_json(call, 200,
                         kc_browser_search(call->browser, text ? text : "", module, page));
}

static kc_status print_neighbours(kc_call *call, const void *query, FILE *stream)
{
    return kc_browser_neighbours(call->browser, query, stream, &call->error);
}

kc_status kc_api_neighbours(kc_call *call)
{
    kc_graph_query query;
    int32_t gene;
    KC_CHECK(read_query(call, &query));
    KC_CHECK(find_gene(call, "gene", &gene));
    query.genes = &gene;
    return kc_reply_printed(call, "application/json", print_neighbours, &query);
}

static kc_status print_subgraph(kc_call *call, const void *context, FILE *stream)
{
    const kc_graph_query *query = context;
    if (query->page.offset > DEEPEST_SUBGRAPH_PAGE)
        return kc_fail_usage(&call->error,
                             "offset: a subgraph's pages start at %d at most; go on with max_r, or "
                             "use kincc extract",
                             DEEPEST_SUBGRAPH_PAGE);
    return kc_browser_subgraph(call->browser, query, stream, &call->error);
}

/* Adds the genes of a list in the body to `genes`, and the other names to `unknown`. */
static kc_status read_genes(kc_call *call, const char *key, int32_t *genes, int32_t *count,
                            json_t *unknown)
{
    const json_t *names = json_object_get(call->body, key);
    if (!json_is_array(names) || json_array_size(names) > MOST_GENES)
        return kc_fail_usage(&call->error, "\"%s\" must be a list of up to %d names", key,
                             MOST_GENES);
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *name = json_array_get(names, i);
        if (!json_is_string(name))
            return kc_fail_usage(&call->error, "item %zu of \"%s\" is not a string", i + 1, key);
        int32_t gene = kc_network_reader_find_gene(call->browser->reader, json_string_value(name));
        if (gene >= 0)
            genes[(*count)++] = gene;
        else if (json_array_append(unknown, name) != 0)
            return kc_fail(&call->error, "out of memory");
    }
    return KC_OK;
}

kc_status kc_api_subgraph(kc_call *call)
{
    kc_status status;
    kc_graph_query query;
    int32_t genes[2 * MOST_GENES];
    KC_CHECK(kc_call_allow_keys(call, (const char *[]){"genes", "centres", NULL}));
    KC_CHECK(read_query(call, &query));
    json_t *unknown = json_array();
    query.genes = genes;
    query.unknown = unknown;
    query.is_spread = json_object_get(call->body, "centres") != NULL;
    if (query.is_spread)
        KC_TRY(read_genes(call, "centres", genes, &query.count, unknown));
    query.centres = query.count;
    KC_TRY(read_genes(call, "genes", genes, &query.count, unknown));
    status = kc_reply_printed(call, "application/json", print_subgraph, &query);
cleanup:
    json_decref(unknown);
    return status;
}

kc_status kc_api_list_modules(kc_call *call)
{
    kc_paging page;
    KC_CHECK(kc_call_page(call, &page));
    return kc_reply_json(call, 200, kc_browser_list_modules(call->browser, page));
}

kc_status kc_api_module(kc_call *call)
{
    kc_graph_query query;
    const kc_browser_module *module;
    int64_t most = 1000;
    int32_t genes[MOST_GENES];
    KC_CHECK(read_query(call, &query));
    KC_CHECK(kc_call_integer(call, "max_genes", 1, MOST_GENES, &most));
    KC_CHECK(find_module(call, call->item, &module));
    for (query.genes = genes; query.count < KC_MIN(most, module->genes); query.count++)
        genes[query.count] = module->members[query.count].gene;
    return kc_reply_printed(call, "application/json", print_subgraph, &query);
}

kc_status kc_api_module_details(kc_call *call)
{
    const kc_browser_module *module;
    KC_CHECK(find_module(call, call->item, &module));
    return kc_reply_json(call, 200, kc_browser_describe_module(call->browser, module));
}

kc_status kc_api_pair(kc_call *call)
{
    int32_t x, y;
    json_t *answer;
    KC_CHECK(find_gene(call, "x", &x));
    KC_CHECK(find_gene(call, "y", &y));
    if (x == y)
        return kc_fail_usage(&call->error, "x and y must be two different genes");
    KC_CHECK(kc_browser_pair(call->browser, x, y, &answer, &call->error));
    return kc_reply_json(call, 200, answer);
}
