#include "analysis/inspect/verify/findings.h"

#include <stdio.h>
#include <string.h>

static int compare_places(const kc_edge *a, const kc_edge *b)
{
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    return a->cluster - b->cluster;
}

static void keep_if_early(kc_findings *findings, const kc_finding *finding)
{
    int place = findings->kept;
    while (place > 0 && compare_places(&finding->stored, &findings->first[place - 1].stored) < 0)
        place--;
    if (place == KC_FINDINGS_KEPT)
        return;
    findings->kept = KC_MIN(findings->kept + 1, KC_FINDINGS_KEPT);
    for (int i = findings->kept - 1; i > place; i--)
        findings->first[i] = findings->first[i - 1];
    findings->first[place] = *finding;
}

void kc_findings_add(kc_findings *findings, kc_finding_kind kind, const kc_edge *stored,
                     const kc_edge *computed)
{
    findings->count++;
    keep_if_early(findings, &(kc_finding){kind, *stored, *computed});
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void compare_edges(kc_findings *findings, const kc_edge *stored, const kc_edge *computed,
                          bool same_labels)
{
    if (stored->clusters != computed->clusters)
        kc_findings_add(findings, KC_FINDING_CLUSTERS, stored, computed);
    else if (stored->size != computed->size)
        kc_findings_add(findings, KC_FINDING_SIZE, stored, computed);
    else if (!same_labels)
        kc_findings_add(findings, KC_FINDING_SAMPLES, stored, computed);
    else if (bits_of(stored->r) != bits_of(computed->r))
        kc_findings_add(findings, KC_FINDING_R, stored, computed);
    else if (bits_of(stored->margin) != bits_of(computed->margin))
        kc_findings_add(findings, KC_FINDING_MARGIN, stored, computed);
}

void kc_findings_compare(kc_findings *findings, const kc_edges *stored, const kc_edges *computed)
{
    size_t i = 0, j = 0, stored_offset = 0, computed_offset = 0;
    while (i < stored->count || j < computed->count) {
        int order = i == stored->count     ? 1
                    : j == computed->count ? -1
                                           : compare_places(&stored->items[i], &computed->items[j]);
        const kc_edge *old = order <= 0 ? &stored->items[i++] : NULL;
        const kc_edge *new = order >= 0 ? &computed->items[j++] : NULL;
        const uint8_t *old_labels = old ? kc_edges_next_labels(stored, old, &stored_offset) : NULL;
        const uint8_t *new_labels =
            new ? kc_edges_next_labels(computed, new, &computed_offset) : NULL;
        if (old && new)
            compare_edges(findings, old, new,
                          !old_labels || !new_labels ||
                              memcmp(old_labels, new_labels, computed->label_bytes) == 0);
        else if (old)
            kc_findings_add(findings, KC_FINDING_EXTRA, old, old);
        else if (new && !findings->allow_missing)
            kc_findings_add(findings, KC_FINDING_MISSING, new, new);
    }
}

void kc_findings_merge(kc_findings *findings, const kc_findings *more)
{
    findings->count += more->count;
    for (int i = 0; i < more->kept; i++)
        keep_if_early(findings, &more->first[i]);
}

void kc_finding_describe(const kc_finding *finding, char *text, size_t capacity)
{
    const kc_edge *old = &finding->stored, *new = &finding->computed;
    switch (finding->kind) {
    case KC_FINDING_MISSING:
        snprintf(text, capacity, "should be an edge (r = %.9g), and is not stored", new->r);
        break;
    case KC_FINDING_EXTRA:
        snprintf(text, capacity, "is stored (r = %.9g), and should not be an edge", old->r);
        break;
    case KC_FINDING_CLUSTERS:
        snprintf(text, capacity, "has K = %d, which should be %d", old->clusters, new->clusters);
        break;
    case KC_FINDING_SIZE:
        snprintf(text, capacity, "has size %d, which should be %d", old->size, new->size);
        break;
    case KC_FINDING_SAMPLES:
        snprintf(text, capacity, "lists the wrong samples");
        break;
    case KC_FINDING_R:
        snprintf(text, capacity, "has r = %.9g, which should be %.9g", old->r, new->r);
        break;
    case KC_FINDING_MARGIN:
        snprintf(text, capacity, "has margin %.9g, which should be %.9g", old->margin, new->margin);
        break;
    case KC_FINDING_SCORE:
        snprintf(text, capacity, "has the wrong score or rank; its score is %.9g", new->r);
        break;
    }
}
