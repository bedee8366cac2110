/* Samples that are neighbours by name form a block, whose entries lie in chunks of the file. A
 * visit reads and sorts one block at a time. */
#include "io/matrix/sparse.h"

#include "core/scratch.h"
#include "core/stats/sort.h"
#include "core/stop.h"
#include "io/matrix/read.h"

#include <math.h>

enum { GENE_BITS = 21, SAMPLE_BITS = 9, DIGITS = 3, CHUNK_ENTRIES = 4096 };
enum { BLOCK_SAMPLES = 1 << SAMPLE_BITS };
_Static_assert(KC_READ_MAX_GENES <= 1 << GENE_BITS, "a key must hold any gene");

typedef struct {
    uint32_t key; /* the sample's place in its block, then the gene's place */
    float value;
} stored_entry;

typedef struct {
    int64_t count, *chunks; /* where each starts; only the last may be short */
    size_t capacity;
    stored_entry *pending;
} block;

/* A place is a number in order of name. */
typedef struct {
    int32_t count;
    int32_t *index_at; /* for each place; -1 once it is left out */
    int32_t *place_of; /* while entries are added */
} axis;

struct kc_sparse {
    axis genes, samples;
    bool refuses_repeats;
    int32_t block_count;
    block *blocks;
    kc_output folder;
    kc_scratch file;
};

static kc_status fail_to_write(const char *folder, int cause, kc_error *error)
{
    return kc_fail(error,
                   "cannot keep the values in a temporary file in %s: %s; set TMPDIR to a folder "
                   "with room for 8 bytes for each value that is not zero",
                   folder, strerror(cause));
}

static kc_status make_axis(axis *self, const kc_names *names, kc_error *error)
{
    self->count = names->count;
    KC_CHECK(kc_names_sort(names, &self->index_at, error));
    KC_CHECK(KC_ALLOCATE(self->place_of, self->count, error));
    for (int32_t place = 0; place < self->count; place++)
        self->place_of[self->index_at[place]] = place;
    return KC_OK;
}

kc_status kc_sparse_create(kc_sparse **sparse, const kc_names *genes, const kc_names *samples,
                           bool refuses_repeats, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*sparse, 1, error));
    kc_sparse *self = *sparse;
    self->refuses_repeats = refuses_repeats;
    self->file = (kc_scratch){.output = &self->folder, .fail = fail_to_write};
    self->folder.path = (char *)kc_scratch_folder();
    if (!(self->folder.temporary = kc_memory_printf(error, "%s/kincc-values", self->folder.path)))
        return KC_FAILED;
    KC_CHECK(make_axis(&self->genes, genes, error));
    KC_CHECK(make_axis(&self->samples, samples, error));
    KC_CHECK(KC_ALLOCATE(self->blocks, KC_DIVIDE_UP(samples->count, BLOCK_SAMPLES), error));
    self->block_count = KC_DIVIDE_UP(samples->count, BLOCK_SAMPLES);
    return KC_OK;
}

static kc_status write_chunk(kc_sparse *self, block *own, kc_error *error)
{
    size_t chunk = (size_t)(own->count - 1) / CHUNK_ENTRIES;
    KC_CHECK(kc_memory_reserve(&own->chunks, &own->capacity, chunk + 1, sizeof(int64_t), error));
    own->chunks[chunk] = self->file.length;
    size_t count = (size_t)own->count - chunk * CHUNK_ENTRIES;
    return kc_scratch_append(&self->file, own->pending, count * sizeof(stored_entry), error);
}

kc_status kc_sparse_add(kc_sparse *sparse, int32_t gene, int32_t sample, float value,
                        kc_error *error)
{
    if (value == 0)
        return KC_OK;
    uint32_t place = (uint32_t)sparse->samples.place_of[sample];
    block *own = &sparse->blocks[place / BLOCK_SAMPLES];
    if (!own->pending)
        KC_CHECK(KC_ALLOCATE(own->pending, CHUNK_ENTRIES, error));
    own->pending[own->count++ % CHUNK_ENTRIES] = (stored_entry){
        place % BLOCK_SAMPLES << GENE_BITS | (uint32_t)sparse->genes.place_of[gene], value};
    return own->count % CHUNK_ENTRIES ? KC_OK : write_chunk(sparse, own, error);
}

kc_status kc_sparse_finish(kc_sparse *sparse, kc_error *error)
{
    for (block *own = sparse->blocks; own < sparse->blocks + sparse->block_count; own++) {
        if (own->count % CHUNK_ENTRIES)
            KC_CHECK(write_chunk(sparse, own, error));
        free(own->pending);
        own->pending = NULL;
    }
    return KC_OK;
}

kc_status kc_sparse_keep(kc_sparse *sparse, bool of_genes, const bool *keep, int32_t count,
                         kc_error *error)
{
    axis *self = of_genes ? &sparse->genes : &sparse->samples;
    int32_t *renumbered;
    KC_CHECK(KC_ALLOCATE(renumbered, count, error));
    for (int32_t i = 0, kept = 0; i < count; i++)
        renumbered[i] = keep[i] ? kept++ : -1;
    for (int32_t place = 0; place < self->count; place++)
        if (self->index_at[place] >= 0)
            self->index_at[place] = renumbered[self->index_at[place]];
    free(renumbered);
    return KC_OK;
}

typedef struct {
    const kc_sparse *sparse;
    int32_t samples[BLOCK_SAMPLES]; /* of the block; -1 for those that are passed over */
    stored_entry *room;
    size_t capacity;
    const stored_entry *next, *end;
    kc_sparse_entry *entries;
} visitor;

static uint64_t key_of(const void *entry)
{
    return ((const stored_entry *)entry)->key;
}

static kc_status load_block(visitor *self, const block *own, kc_error *error)
{
    size_t total = (size_t)own->count, kept = 0;
    bool is_sorted = true;
    KC_CHECK(
        kc_memory_reserve(&self->room, &self->capacity, 2 * total + 1, sizeof *self->room, error));
    stored_entry *room = self->room;
    for (size_t first = 0; first < total; first += CHUNK_ENTRIES) {
        size_t end = kept + KC_MIN(total - first, CHUNK_ENTRIES);
        KC_CHECK(kc_scratch_read(&self->sparse->file, own->chunks[first / CHUNK_ENTRIES],
                                 room + kept, (end - kept) * sizeof *room, error));
        for (size_t i = kept; i < end; i++) {
            room[kept] = room[i];
            kept += self->samples[room[i].key >> GENE_BITS] >= 0;
        }
    }
    for (size_t i = 1; i < kept && is_sorted; i++)
        is_sorted = room[i - 1].key <= room[i].key;
    self->next = is_sorted ? room
                           : kc_sort_radix(room, room + kept, kept, sizeof *room, key_of, DIGITS,
                                           (GENE_BITS + SAMPLE_BITS) / DIGITS);
    self->end = self->next + kept;
    return KC_OK;
}

static kc_status take_sample(visitor *self, uint32_t place, int32_t *count, kc_error *error)
{
    const stored_entry *next = self->next;
    const int32_t *gene_at = self->sparse->genes.index_at;
    kc_sparse_entry *out = self->entries;
    while (next < self->end && next->key >> GENE_BITS == place) {
        uint32_t key = next->key;
        kc_sparse_entry entry = {gene_at[key % (1 << GENE_BITS)], next->value};
        while (++next < self->end && next->key == key) {
            if (self->sparse->refuses_repeats)
                return kc_fail(error,
                               "the matrix file gives a cell for the second time; add up the "
                               "repeated entries");
            entry.value = isinf(entry.value + next->value) ? NAN : entry.value + next->value;
        }
        if (entry.gene >= 0 && entry.value != 0)
            *out++ = entry;
    }
    self->next = next;
    *count = (int32_t)(out - self->entries);
    return KC_OK;
}

static bool choose_samples(visitor *self, int32_t number, const bool *wanted)
{
    const axis *samples = &self->sparse->samples;
    bool any = false;
    for (int32_t i = 0, place = number * BLOCK_SAMPLES; i < BLOCK_SAMPLES; i++, place++) {
        int32_t sample = place < samples->count ? samples->index_at[place] : -1;
        self->samples[i] = sample >= 0 && (!wanted || wanted[sample]) ? sample : -1;
        any |= self->samples[i] >= 0;
    }
    return any;
}

kc_status kc_sparse_visit(const kc_sparse *sparse, const bool *wanted, kc_sample_visitor *visit,
                          void *context, kc_error *error)
{
    kc_status status;
    visitor self = {.sparse = sparse};
    KC_TRY(KC_ALLOCATE(self.entries, sparse->genes.count, error));
    for (int32_t number = 0; number < sparse->block_count; number++) {
        if (!choose_samples(&self, number, wanted))
            continue;
        KC_TRY(kc_stop_check(error));
        KC_TRY(load_block(&self, &sparse->blocks[number], error));
        for (uint32_t place = 0; place < BLOCK_SAMPLES; place++) {
            int32_t count;
            if (self.samples[place] < 0)
                continue;
            KC_TRY(take_sample(&self, place, &count, error));
            KC_TRY(visit(context, self.samples[place], self.entries, count, error));
        }
    }
cleanup:
    free(self.room);
    free(self.entries);
    return status;
}

void kc_sparse_free(kc_sparse *sparse)
{
    if (!sparse)
        return;
    for (int32_t i = 0; i < sparse->block_count; i++) {
        free(sparse->blocks[i].chunks);
        free(sparse->blocks[i].pending);
    }
    kc_scratch_free(&sparse->file);
    free(sparse->folder.temporary);
    free(sparse->blocks);
    free(sparse->genes.index_at);
    free(sparse->genes.place_of);
    free(sparse->samples.index_at);
    free(sparse->samples.place_of);
    free(sparse);
}
