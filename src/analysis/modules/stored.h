/* The modules of a results folder, read back from their tables. */
#ifndef KC_ANALYSIS_MODULES_STORED_H
#define KC_ANALYSIS_MODULES_STORED_H

#include "analysis/modules/impute.h"
#include "core/model/names.h"

typedef struct {
    int32_t module, hub_rank;
    int32_t gene; /* of the network */
    double membership;
} kc_stored_member;

/* A zeroed one is empty. */
typedef struct {
    int32_t count;
    int64_t *starts;           /* of each module's members, and the end of the last */
    kc_stored_member *members; /* hubs first */
} kc_stored_modules;

static inline int32_t kc_stored_size(const kc_stored_modules *modules, int32_t module)
{
    return (int32_t)(modules->starts[module + 1] - modules->starts[module]);
}

static inline const kc_stored_member *kc_stored_members(const kc_stored_modules *modules,
                                                        int32_t module)
{
    return modules->members + modules->starts[module];
}

/* From membership.tsv. Free them also after a failure. */
kc_status kc_stored_modules_read(kc_stored_modules *modules, const char *path,
                                 const kc_names *genes, kc_error *error) KC_MUST_USE;

/* From eigengenes.tsv, with samples in order of name. Set the shape first, and free the values. */
kc_status kc_stored_eigengenes_read(kc_profiles *eigengenes, const char *path,
                                    kc_error *error) KC_MUST_USE;

void kc_stored_modules_free(kc_stored_modules *modules);

#endif
