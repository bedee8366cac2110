/* How eigengenes, or genes, go with the annotations of the samples. */
#ifndef KC_ANALYSIS_MODULES_ASSOCIATIONS_H
#define KC_ANALYSIS_MODULES_ASSOCIATIONS_H

#include "analysis/conditions/features.h"
#include "analysis/modules/eigengene.h"
#include "io/text/table.h"

#define KC_MODULE_LEVEL 0.05 /* the q up to which a result is called significant */

enum { KC_WHOLE_FEATURE = -1 };

/* A number; one label against the others; or, if there are three or more, all labels at once. */
typedef struct {
    const kc_feature *feature;
    int32_t label; /* or KC_WHOLE_FEATURE */
} kc_trait;

static inline int32_t kc_trait_count(const kc_feature *feature)
{
    return feature->labels.count + (!feature->codes || feature->labels.count > 2);
}

static inline kc_trait kc_trait_of(const kc_feature *feature, int32_t index)
{
    return (kc_trait){feature, index + feature->labels.count - kc_trait_count(feature)};
}

/* "Treatment = heat", or "Weight". */
typedef struct {
    char text[256];
} kc_trait_name;

kc_trait_name kc_trait_title(kc_trait trait);

/* NaN stands for no result. */
typedef struct {
    int32_t samples;
    double r; /* none for all labels at once */
    double r_squared, log_p, log_q;
    bool is_paired; /* the p is of each donor's own slope */
} kc_association;

/* For ranking, the strongest lowest: log p; after those, for cells with no donors, by r. */
double kc_association_rank_key(const kc_association *found);

/* Whether it is worth naming: significant or, where there can be no p, with a large r. */
#define KC_NOTABLE_R 0.5
bool kc_association_is_notable(const kc_association *found);

/* Tests values, with samples in order of name, against each of a feature's traits; it gives no q.
 * `scratch` holds three numbers for each sample. */
void kc_association_test(const double *values, int32_t samples, const kc_feature *feature,
                         double *scratch, kc_association *found);

#define KC_ASSOCIATION_HEADINGS "annotation\tlabel\ttest\tsamples\tr\tr_squared\tp_value\tq_value"
enum { KC_ASSOCIATION_CELLS = 8 };

void kc_association_fill_cells(kc_table_cell *cells, kc_trait trait, const kc_association *found);

/* A zeroed one is empty. The features must outlive it. */
typedef struct {
    int32_t modules, trait_count;
    kc_trait *traits;
    kc_association *items; /* a row for each module, with an item for each trait */
} kc_associations;

static inline kc_association *kc_associations_at(const kc_associations *associations,
                                                 int32_t module, int32_t trait)
{
    return associations->items + (size_t)module * (size_t)associations->trait_count + trait;
}

/* Of a row for each module. Free them also after a failure. */
kc_status kc_associations_test(kc_associations *associations, const kc_profiles *eigengenes,
                               const kc_features *features, kc_error *error) KC_MUST_USE;

/* The trait with an r that is strongest for a module, among a feature's or, with NULL, among
 * all; -1 if there is none. Of two labels it is the second, which the first only mirrors. */
int32_t kc_associations_best(const kc_associations *associations, int32_t module,
                             const kc_feature *feature);

/* The rows, which start with the module. */
void kc_associations_print(const kc_associations *associations, kc_table *table);

void kc_associations_free(kc_associations *associations);

#endif
