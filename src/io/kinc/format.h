/* What reading and writing KINC's five kinds of file share; see kincc-kinc(5). */
#ifndef KC_IO_KINC_FORMAT_H
#define KC_IO_KINC_FORMAT_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    KC_KINC_EMX,
    KC_KINC_CCM,
    KC_KINC_CMX,
    KC_KINC_CSM,
    KC_KINC_CPM,
    KC_KINC_ANY_KIND,
} kc_kinc_kind;

enum {
    KC_KINC_MAGIC = 584,
    KC_KINC_KEY_BYTES = 9,        /* x, y and k, before a record's payload */
    KC_KINC_PAIR_HEAD_BYTES = 30, /* without the sub-header */
    KC_KINC_CPM_VALUES = 7,
};

typedef struct {
    const char *name, *extension;
    int sub_header_bytes;
} kc_kinc_kind_facts;

static inline kc_kinc_kind_facts kc_kinc_facts(kc_kinc_kind kind)
{
    static const kc_kinc_kind_facts facts[] = {
        {"Expression Matrix", "emx", 0},        {"Cluster Matrix", "ccm", 4},
        {"Correlation Matrix", "cmx", 1},       {"Condition-Specific Clusters Matrix", "csm", 12},
        {"Cluster Parameter Matrix", "cpm", 0},
    };
    return facts[kind];
}

/* Counts that a kind does not have are zero. */
typedef struct {
    kc_kinc_kind kind;
    int32_t genes, samples, max_clusters, tests;
} kc_kinc_shape;

/* Of one record; of one gene in an .emx. */
static inline size_t kc_kinc_payload_bytes(kc_kinc_shape shape)
{
    switch (shape.kind) {
    case KC_KINC_EMX:
        return 4 * (size_t)shape.samples;
    case KC_KINC_CCM:
        return ((size_t)shape.samples + 1) / 2;
    case KC_KINC_CMX:
        return 4;
    case KC_KINC_CSM:
        return 16 * (size_t)shape.tests;
    default:
        return 4 * (size_t)KC_KINC_CPM_VALUES;
    }
}

static inline size_t kc_kinc_record_bytes(kc_kinc_shape shape)
{
    return kc_kinc_payload_bytes(shape) + (shape.kind == KC_KINC_EMX ? 0 : KC_KINC_KEY_BYTES);
}

#endif
