/* Constants and records of the numeric spec, kincc-spec(7). Shared by C, CUDA and OpenCL C. */
#ifndef KC_KERNELS_SPEC_H
#define KC_KERNELS_SPEC_H

/* Raise it whenever any bit of any result can change. */
#define KC_SPEC_VERSION 1

#define KC_MAX_SAMPLES 32767 /* a size fits a signed 16-bit column */
#define KC_MAX_CLUSTERS 64

enum { KC_CLUSTER_NONE, KC_CLUSTER_GMM };
enum { KC_MODEL_SPLIT, KC_MODEL_KINC };
enum { KC_SEARCH_ALL, KC_SEARCH_QUICK };
enum { KC_CRITERION_AIC, KC_CRITERION_BIC, KC_CRITERION_ICL };

/* Every measure of correlation, in the order of the numbers that journals store. Each has a kernel,
 * kc_NAME, and a descriptor in core/model/measure.c. */
#define KC_MEASURES(each) each(pearson) each(spearman) each(bicor)

#define KC_MEASURE_NUMBER(name) KC_MEASURE_##name,
enum { KC_MEASURES(KC_MEASURE_NUMBER) KC_MEASURE_COUNT };

/* Gene numbers from 0, in the user's order. In a network, source > target. */
typedef struct {
    int source, target;
} kc_pair;

/* One cluster of one pair. */
typedef struct {
    int source, target;
    float r;
    float margin;           /* the criterion's gap to the next best K; infinite with no rival */
    unsigned short size;    /* samples used for r */
    unsigned char cluster;  /* from 1, largest first; 0 for a whole pair beside clusters */
    unsigned char clusters; /* the K that was chosen; 1 without mixtures */
} kc_edge;

#endif
