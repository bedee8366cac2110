/* An explanation for programs. kincc-explain(1) lists the keys. */
#include "core/json.h"
#include "analysis/inspect/explain/explain.h"
#include "core/wording.h"

typedef json_t *(*item_maker)(const kc_explanation *e, int index);

static json_t *make_list(const kc_explanation *e, int first, int last, item_maker make)
{
    json_t *list = json_array();
    for (int i = first; i <= last; i++)
        kc_json_append(&list, make(e, i));
    return list;
}

static json_t *make_cluster(const kc_explanation *e, int cluster)
{
    static const char *const verdicts[] = {"too-small",    "constant", "too-weak", "too-strong",
                                           "not-selected", "filtered", "edge",     "unsplit"};
    return json_pack("{si si so ss}", "cluster", cluster, "size", e->trace.size[cluster], "r",
                     kc_json_real(e->outcomes[cluster].exact_r), "verdict",
                     verdicts[e->outcomes[cluster].verdict]);
}

static json_t *make_fit(const kc_explanation *e, int k)
{
    return json_pack("{si so}", "k", k, "value", kc_json_real(e->trace.criterion[k]));
}

static json_t *make_sample(const kc_explanation *e, int s)
{
    int cluster = e->trace.cluster_of[s];
    return json_pack("{ss s[oo] ss so}", "name", kc_names_get(&e->matrix.samples, s), "values",
                     kc_json_real(kc_matrix_row(&e->matrix, 0)[s]),
                     kc_json_real(kc_matrix_row(&e->matrix, 1)[s]), "status",
                     kc_wording_sample_status(e->trace.code[s]), "cluster",
                     kc_json_positive(cluster));
}

static json_t *make_part(const kc_explanation *e)
{
    const kc_params *params = &e->params;
    bool fitted = kc_explain_has_mixtures(e) && e->trace.usable >= params->minsamp;
    return json_pack("{s[ss] si sb si so ss? so so so}", "genes", kc_names_get(&e->matrix.genes, 0),
                     kc_names_get(&e->matrix.genes, 1), "edges", e->edges, "file_agrees",
                     e->file_agrees, "usable_samples", e->trace.usable, "clusters",
                     make_list(e, 1, e->trace.clusters, make_cluster), "criterion",
                     fitted ? kc_wording_criterion(params) : NULL, "fits",
                     make_list(e, params->minclus, fitted ? params->maxclus : 0, make_fit),
                     "margin", kc_json_real(fitted ? e->trace.margin : NAN), "samples",
                     make_list(e, 0, e->matrix.samples.count - 1, make_sample));
}

kc_status kc_explain_print_json(const kc_explanation *e, FILE *stream, kc_error *error)
{
    json_t *all = make_part(e);
    if (e->has_score) {
        kc_json_set(&all, "score", kc_json_real(e->score));
        kc_json_set(&all, "rank", kc_json_positive(e->rank));
        kc_json_set(
            &all, "places",
            json_pack("[oo]", kc_json_positive(e->places[0]), kc_json_positive(e->places[1])));
    }
    if (e->mixture)
        kc_json_set(&all, "mixture", make_part(e->mixture));
    return kc_json_print(all, stream, error);
}
