#include "io/annotations/gene_index.h"

#include "io/text/clean.h"

#include <ctype.h>

/* ENSG00000000003.10 is ENSG00000000003. After other names a number may mean a transcript. */
static kc_span without_version(kc_span name)
{
    size_t end = name.length;
    while (end > 0 && isdigit((unsigned char)name.data[end - 1]))
        end--;
    if (kc_span_starts(name, "ENS") && end < name.length && name.data[end - 1] == '.')
        name.length = end - 1;
    return name;
}

/* Lists each gene's name, and each other word for it that is no gene's name. */
static kc_status list_words(const kc_gene_index *index, const kc_names *genes,
                            const kc_gene_info *info, kc_names *words, int32_t *places,
                            kc_error *error)
{
    for (int32_t place = 0; place < genes->count; place++) {
        char stem[64];
        kc_span name = kc_clean_span(genes, index->genes[place]);
        bool has_version = without_version(name).length < KC_MIN(name.length, sizeof stem);
        snprintf(stem, sizeof stem, "%.*s", has_version ? (int)without_version(name).length : 0,
                 name.data);
        const char *own[] = {name.data, stem, kc_gene_info_symbol(info, name.data)};
        for (size_t i = 0; i < KC_COUNT_OF(own); i++) {
            if (i > 0 && (!*own[i] || strcmp(own[i], own[i - 1]) == 0 ||
                          kc_names_find(genes, index->genes, own[i]) >= 0))
                continue;
            places[words->count] = place;
            KC_CHECK(kc_names_add(words, own[i], strlen(own[i]), error));
        }
    }
    return KC_OK;
}

kc_status kc_gene_index_make(kc_gene_index *index, const kc_names *genes, const kc_gene_info *info,
                             kc_error *error)
{
    kc_status status;
    kc_names words = {0};
    int32_t *places = NULL, *order = NULL;
    *index = (kc_gene_index){0};
    KC_TRY(kc_names_sort(genes, &index->genes, error));
    KC_TRY(KC_ALLOCATE(places, 3 * (size_t)genes->count, error));
    KC_TRY(list_words(index, genes, info, &words, places, error));
    KC_TRY(kc_names_sort(&words, &order, error));
    KC_TRY(KC_ALLOCATE(index->places, words.count, error));
    for (int32_t i = 0; i < words.count; i++) {
        kc_span word = kc_clean_span(&words, order[i]);
        index->places[i] = places[order[i]];
        KC_TRY(kc_names_add(&index->words, word.data, word.length, error));
    }
cleanup:
    kc_names_free(&words);
    free(places);
    free(order);
    return status;
}

static kc_gene_match find(const kc_gene_index *index, kc_span word)
{
    int32_t first = 0, end;
    for (int32_t high = index->words.count; first < high;) {
        int32_t middle = first + (high - first) / 2;
        if (strncmp(kc_names_get(&index->words, middle), word.data, word.length) < 0)
            first = middle + 1;
        else
            high = middle;
    }
    for (end = first;
         end < index->words.count && kc_span_equals(word, kc_names_get(&index->words, end));)
        end++;
    return (kc_gene_match){index->places + first, end - first};
}

kc_gene_match kc_gene_index_find(const kc_gene_index *index, kc_span word)
{
    kc_gene_match match = find(index, word);
    kc_span stem = without_version(word);
    return match.count == 0 && stem.length < word.length ? find(index, stem) : match;
}

void kc_gene_index_free(kc_gene_index *index)
{
    free(index->genes);
    kc_names_free(&index->words);
    free(index->places);
    *index = (kc_gene_index){0};
}
