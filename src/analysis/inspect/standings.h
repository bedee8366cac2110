/* Some genes' best partners by score, found again from a network's matrix. */
#ifndef KC_ANALYSIS_INSPECT_STANDINGS_H
#define KC_ANALYSIS_INSPECT_STANDINGS_H

#include "core/model/gene_table.h"
#include "devices/device.h"
#include "io/network/reader.h"

typedef struct {
    int32_t partner;
    int32_t place; /* from 1, among the partners of that sign */
    float score;
} kc_standing;

/* A zeroed one may be freed. */
typedef struct {
    int32_t *rows; /* each gene's place in the table, where the chosen ones come first */
    size_t width;
    kc_standing *lists; /* of each chosen gene, by rising partner */
    kc_gene_table *table;
} kc_standings;

/* `genes` are distinct; NULL chooses all. Each gets up to `depth` partners of each sign that the
 * network's selection takes. Free them also after a failure. */
kc_status kc_standings_find(kc_standings *standings, kc_network_reader *reader,
                            const int32_t *genes, int32_t count, int32_t depth,
                            const kc_device_info *device, int threads, kc_error *error) KC_MUST_USE;

/* Of a chosen gene. Its place is 0 if the partner is not among them. */
kc_standing kc_standings_get(const kc_standings *standings, int32_t gene, int32_t partner);

/* The better of a pair's two, where both genes are chosen. */
kc_standing kc_standings_of_pair(const kc_standings *standings, kc_pair pair);

/* Of any pair, beyond float32; NaN if a gene is constant. */
double kc_standings_score(const kc_standings *standings, kc_pair pair);

void kc_standings_free(kc_standings *standings);

#endif
