/* Seeded matrices and edges that obey the format, with no correlation behind them. */
#ifndef KC_TESTS_UNIT_MADE_EDGES_H
#define KC_TESTS_UNIT_MADE_EDGES_H

#include "suites.h"

#include "core/model/pairs.h"
#include "core/random.h"
#include "io/network/writer.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* ASSERT_OK without Check's bookkeeping, which is too slow for inner loops. */
#define REQUIRE(call)                                                                              \
    do {                                                                                           \
        if ((call) != KC_OK)                                                                       \
            ck_abort_msg("%s", error.message);                                                     \
    } while (0)

typedef struct {
    int32_t genes, samples;
    int64_t gap; /* between linked pairs, at most */
    bool mixtures;
    int64_t levels; /* of |r|; few give many ties */
} made_shape;

typedef struct {
    kc_matrix matrix;
    kc_edges edges;
    kc_network_header header;
    char folder[256], path[272];
} made_network;

static inline void make_names(kc_names *names, int32_t count)
{
    kc_error error;
    for (int32_t i = 0; i < count; i++) {
        char name[16];
        int length = snprintf(name, sizeof name, "n%x", (unsigned)i * 2654435761u);
        REQUIRE(kc_names_add(names, name, (size_t)length, &error));
    }
}

static inline void make_pair(kc_edges *edges, kc_pair pair, made_shape shape, kc_random *random)
{
    kc_error error;
    uint8_t labels[KC_MAX_SAMPLES / 4 + 1];
    int clusters = shape.mixtures ? 1 + (int)kc_random_below(random, 4) : 1;
    for (int cluster = 1; cluster <= clusters; cluster++) {
        if (clusters > 1 && kc_random_below(random, 3) == 0)
            continue;
        float strength = (float)kc_random_below(random, shape.levels + 1) / (float)shape.levels;
        kc_edge edge = {.source = pair.source,
                        .target = pair.target,
                        .r = kc_random_below(random, 2) ? strength : -strength,
                        .margin = shape.mixtures ? (float)kc_random_unit(random) : INFINITY,
                        .size = (unsigned short)(1 + kc_random_below(random, shape.samples)),
                        .cluster = (unsigned char)cluster,
                        .clusters = (unsigned char)clusters};
        for (size_t i = 0; clusters > 1 && i < edges->label_bytes; i++)
            labels[i] = (uint8_t)kc_random_next(random);
        REQUIRE(kc_edges_add(edges, &edge, labels, &error));
    }
}

static inline void make_network(made_network *made, made_shape shape)
{
    kc_error error;
    kc_random random = {(uint64_t)shape.genes};
    const char *temporary = getenv("TMPDIR");
    *made = (made_network){.edges = kc_edges_empty(shape.samples),
                           .header = {.matrix = &made->matrix, .params = kc_params_default()}};
    made->header.params.clusmethod = shape.mixtures ? KC_CLUSTER_GMM : KC_CLUSTER_NONE;
    make_names(&made->matrix.genes, shape.genes);
    make_names(&made->matrix.samples, shape.samples);
    size_t cells = (size_t)shape.genes * (size_t)shape.samples;
    REQUIRE(KC_ALLOCATE(made->matrix.values, cells, &error));
    for (size_t i = 0; i < cells; i++)
        made->matrix.values[i] = i % 17 ? (float)kc_random_unit(&random) : NAN;
    for (int64_t pair = kc_random_below(&random, shape.gap); pair < kc_pair_count(shape.genes);
         pair += 1 + kc_random_below(&random, shape.gap))
        make_pair(&made->edges, kc_pair_at(pair), shape, &random);
    snprintf(made->folder, sizeof made->folder, "%s/kincc-test-XXXXXX",
             temporary ? temporary : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(made->folder));
    snprintf(made->path, sizeof made->path, "%s/net.h5", made->folder);
}

/* Also asserts that no temporary file was left. */
static inline void free_network(made_network *made)
{
    unlink(made->path);
    ck_assert_int_eq(rmdir(made->folder), 0);
    kc_matrix_free(&made->matrix);
    kc_edges_free(&made->edges);
}

/* Writes the edges in batches of seeded sizes below `batch_limit`. */
static inline kc_status write_network(const made_network *made, kc_network_resources resources,
                                      int64_t batch_limit, kc_network_summary *summary,
                                      kc_error *error)
{
    kc_status status;
    kc_network_writer *writer;
    kc_random random = {(uint64_t)batch_limit};
    kc_edges batch = made->edges;
    KC_TRY(kc_network_writer_open(&writer, made->path, &made->header, resources, error));
    for (size_t left = made->edges.count; left > 0; left -= batch.count) {
        size_t wanted = (size_t)kc_random_below(&random, batch_limit);
        batch.count = KC_MIN(left, wanted);
        batch.labels.length = 0;
        for (size_t i = 0; i < batch.count; i++)
            batch.labels.length += kc_edge_has_labels(&batch.items[i]) ? batch.label_bytes : 0;
        KC_TRY(kc_network_writer_append(writer, &batch, error));
        batch.items += batch.count;
        if (batch.labels.length > 0)
            batch.labels.data += batch.labels.length;
    }
    KC_TRY(kc_network_writer_commit(writer, summary, error));
cleanup:
    kc_network_writer_close(writer);
    return status;
}

#endif
