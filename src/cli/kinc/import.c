/* A set of KINC's files as a network. A network keeps no sample strings: its matrix and options
 * give back the codes 6, 7 and 9. So a first pass finds options that give back KINC's. */
#include "cli/kinc/convert.h"

#include "analysis/conditions/catalogue.h"
#include "analysis/kinc/columns.h"
#include "cli/kinc/science.h"
#include "core/log.h"
#include "core/model/exact.h"
#include "io/kinc/origin.h"
#include "io/network/writer.h"

#include <inttypes.h>

enum { SPARE_MEMORY = 64 << 20 };

typedef struct {
    kc_kinc_set set;
    kc_params params;
    kc_names history, columns;
    kc_gene_table *table;
    kc_edges edges;
    double *values;
    int64_t changed; /* edges whose sample string does not come back as it was */
    int32_t most_clusters;
} importer;

static bool has_code(const char *codes, int32_t samples, char code)
{
    return memchr(codes, code, (size_t)samples) != NULL;
}

/* KINC stores no K. At least it counts the stored clusters, and one more if a sample is in none. */
static int count_clusters(const kc_kinc_set *set, size_t first)
{
    int stored = set->batch.edges[first].clusters;
    const char *codes = kc_kinc_set_codes(set, first);
    for (int32_t s = 0; s < set->samples && stored < KC_MAX_CLUSTERS; s++) {
        int others = 0;
        for (int k = 0; k < stored; k++)
            others += kc_kinc_set_codes(set, first + (size_t)k)[s] == KC_CODE_OTHER_CLUSTER;
        if (others == stored)
            return stored + 1;
    }
    return has_code(codes, set->samples, KC_CODE_POST_OUTLIER) ? KC_MAX(stored, 2) : stored;
}

static kc_status add_edge(importer *self, size_t index, int clusters, kc_error *error)
{
    const char *codes = kc_kinc_set_codes(&self->set, index);
    kc_edge edge = self->set.batch.edges[index];
    char unsplit[KC_MAX_SAMPLES];
    uint8_t labels[2 * KC_DIVIDE_UP(KC_MAX_SAMPLES, 8)];
    uint8_t *removed = labels + self->edges.label_bytes / 2;
    bool is_changed = false;
    memset(labels, 0, self->edges.label_bytes);
    kc_exact_codes(self->table, (kc_pair){edge.source, edge.target}, NULL, unsplit);
    edge.size = 0;
    for (int32_t s = 0; s < self->set.samples; s++) {
        if (unsplit[s] != KC_CODE_MEMBER) {
            is_changed |= unsplit[s] != codes[s];
        } else if (codes[s] == KC_CODE_MEMBER) {
            labels[s / 8] |= (uint8_t)(1 << s % 8);
            edge.size++;
        } else {
            removed[s / 8] |= (uint8_t)((codes[s] != KC_CODE_OTHER_CLUSTER) << s % 8);
            is_changed |= codes[s] != KC_CODE_OTHER_CLUSTER && codes[s] != KC_CODE_POST_OUTLIER;
            clusters = KC_MAX(clusters, 2); /* only then has an edge labels */
        }
    }
    edge.clusters = (unsigned char)clusters;
    edge.margin = NAN;
    self->changed += is_changed;
    self->most_clusters = KC_MAX(self->most_clusters, clusters);
    return kc_edges_add(&self->edges, &edge, labels, error);
}

/* Goes through every edge, and gives them to the writer unless that is NULL. */
static kc_status pass(importer *self, kc_network_writer *writer, kc_error *error)
{
    kc_kinc_set *set = &self->set;
    self->changed = self->most_clusters = 0;
    KC_CHECK(kc_kinc_set_rewind(set, 0, 1, error));
    do {
        KC_CHECK(kc_kinc_set_next(set, error));
        kc_edges_clear(&self->edges);
        int clusters = 1;
        for (size_t i = 0; i < set->batch.count; i++) {
            if (set->batch.edges[i].cluster == 1)
                clusters = count_clusters(set, i);
            KC_CHECK(add_edge(self, i, clusters, error));
            kc_kinc_columns_from_results(&set->tests, kc_kinc_set_results(set, i),
                                         self->values + i * (size_t)self->columns.count);
        }
        if (writer)
            KC_CHECK(kc_network_writer_append_extras(writer, &self->edges, self->values, error));
    } while (set->batch.count > 0);
    return KC_OK;
}

static kc_status try_options(importer *self, int threads, kc_error *error)
{
    free(self->table);
    self->table = NULL;
    KC_CHECK(kc_gene_table_create(&self->table, &self->set.matrix, &self->params,
                                  KC_GENE_TABLE_PLAIN, threads, error));
    return pass(self, NULL, error);
}

static kc_status note(importer *self, const char *line, kc_error *error)
{
    return kc_names_add(&self->history, line, strlen(line), error);
}

static kc_status recall_options(importer *self, kc_error *error)
{
    const kc_kinc_file *cmx = &self->set.cmx;
    const json_t *scored = kc_kinc_origin_find(cmx->system, KC_KINC_SIMILARITY);
    const json_t *converted = kc_kinc_origin_find(cmx->system, KC_KINC_CONVERT_EDGES);
    const json_t *options = kc_kinc_origin_options(scored ? scored : converted);
    if (options && kc_kinc_science_recall(options, &self->params, error) == KC_OK) {
        if (*kc_kinc_meta_text(options, "filtered"))
            KC_CHECK(note(self, "convert: from a network that had been filtered", error));
    } else {
        const char *method = kc_kinc_meta_text(cmx->user, "correlation");
        self->params = kc_params_default();
        self->params.gmm_model = KC_MODEL_KINC;
        for (int32_t measure = 0; measure < KC_MEASURE_COUNT; measure++)
            if (strcasecmp(method, kc_corrmethod_names[measure]) == 0)
                self->params.corrmethod = measure;
        self->params.minsamp = 1;
        self->params.mincorr = 0;
        kc_log_warning("%s does not say how its edges were scored; the network records %s, and "
                       "no bound on |r| or on sizes",
                       cmx->path, kc_corrmethod_names[self->params.corrmethod]);
        KC_CHECK(note(self, "convert: from a list of edges, whose options are not known", error));
    }
    const json_t *power =
        kc_kinc_origin_options(kc_kinc_origin_find(cmx->system, KC_KINC_CORRPOWER));
    char line[128];
    snprintf(line, sizeof line, "run corrpower --alpha %g --power %g",
             strtod(kc_kinc_meta_text(power, "alpha"), NULL),
             strtod(kc_kinc_meta_text(power, "power"), NULL));
    return power ? note(self, line, error) : KC_OK;
}

static kc_status settle_options(importer *self, int threads, kc_error *error)
{
    kc_params *params = &self->params;
    KC_CHECK(recall_options(self, error));
    KC_CHECK(
        kc_params_check_shape(&(kc_params){0}, self->set.genes->count, self->set.samples, error));
    KC_CHECK(try_options(self, threads, error));
    if (self->changed > 0) { /* labels can hold any members, if the options remove none */
        params->preout = false;
        params->minexpr = -INFINITY;
        params->maxexpr = INFINITY;
        KC_CHECK(try_options(self, threads, error));
    }
    if (self->changed > 0) {
        kc_log_warning("the matrix does not give back the sample codes of %" PRId64 " edges, so "
                       "their codes 6 and 7 become 8, and infinite values 9; every r is kept",
                       self->changed);
        KC_CHECK(note(self, "convert: samples that were left out are stored as labels", error));
    }
    if (self->most_clusters > 1)
        params->clusmethod = KC_CLUSTER_GMM;
    params->maxclus = KC_MAX(params->maxclus, self->most_clusters);
    return KC_OK;
}

kc_status kc_kinc_import_network(kc_kinc_paths paths, const char *output, int threads,
                                 kc_error *error)
{
    kc_status status;
    importer self = {0};
    kc_network_writer *writer = NULL;
    kc_network_summary summary;
    KC_TRY(kc_kinc_set_open(&self.set, paths, error));
    self.edges = kc_edges_empty(self.set.samples);
    KC_TRY(kc_kinc_columns_name(&self.set.tests, &self.columns, error));
    KC_TRY(KC_ALLOCATE(
        self.values, (self.set.batch_edges + KC_MAX_CLUSTERS) * (size_t)self.columns.count, error));
    KC_TRY(settle_options(&self, threads, error));
    if (paths.csm)
        KC_TRY(note(&self, KC_CATALOGUE_IMPORTED, error));
    kc_network_header header = {.matrix = &self.set.matrix,
                                .params = self.params,
                                .origin = KC_ORIGIN_IMPORTED,
                                .history = &self.history,
                                .extras = &self.columns};
    kc_network_resources resources = {threads,
                                      kc_network_writer_least_memory(&header) + SPARE_MEMORY};
    KC_TRY(kc_network_writer_open(&writer, output, &header, resources, error));
    KC_TRY(pass(&self, writer, error));
    KC_TRY(kc_network_writer_commit(writer, &summary, error));
    kc_kinc_set_warn_of_untested(&self.set);
    kc_log_info("imported %" PRId64 " edges into %s", summary.edges, output);
cleanup:
    kc_network_writer_close(writer);
    kc_kinc_set_close(&self.set);
    kc_names_free(&self.history);
    kc_names_free(&self.columns);
    kc_edges_free(&self.edges);
    free(self.table);
    free(self.values);
    return status;
}
