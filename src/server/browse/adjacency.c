/* The file holds the entries, each condition's count of edges, and a footer. */
#include "server/browse/adjacency.h"

#include "analysis/edge_pass/input.h"
#include "core/output.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "kincc-links 1"

typedef struct {
    char magic[16], digest[32];
    double weakest;
} footer;

static off_t entry_bytes(const kc_adjacency *adjacency)
{
    return adjacency->offsets[adjacency->genes] * (off_t)adjacency->stride;
}

static bool load(kc_adjacency *adjacency, const char *path, const char *digest)
{
    footer end;
    size_t conditions = (size_t)adjacency->conditions.count;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    if (fseeko(file, entry_bytes(adjacency), SEEK_SET) != 0 ||
        fread(adjacency->condition_edges, sizeof(int64_t), conditions, file) != conditions ||
        fread(&end, sizeof end, 1, file) != 1 || memcmp(end.magic, MAGIC, sizeof MAGIC) != 0 ||
        memcmp(end.digest, digest, sizeof end.digest) != 0) {
        fclose(file);
        return false;
    }
    adjacency->file = file;
    adjacency->weakest = end.weakest;
    return true;
}

static kc_status make(kc_adjacency *adjacency, kc_network_reader *reader, const char *path,
                      kc_error *error)
{
    kc_status status;
    kc_output output;
    FILE *file = NULL;
    footer end = {.magic = MAGIC};
    size_t count_bytes = (size_t)adjacency->conditions.count * sizeof(int64_t);
    memset(adjacency->condition_edges, 0, count_bytes);
    memcpy(end.digest, kc_network_reader_info(reader)->digest, sizeof end.digest);
    KC_CHECK(kc_output_open(&output, path, error));
    if (!(file = fopen(output.temporary, "r+e")))
        KC_TRY(kc_output_fail(path, errno, error));
    KC_TRY(kc_adjacency_build(adjacency, reader, fileno(file), error));
    end.weakest = adjacency->weakest;
    if (fseeko(output.stream, entry_bytes(adjacency), SEEK_SET) != 0)
        KC_TRY(kc_output_fail(path, errno, error));
    KC_TRY(kc_output_write(&output, adjacency->condition_edges, count_bytes, error));
    KC_TRY(kc_output_write(&output, &end, sizeof end, error));
    KC_TRY(kc_output_commit(&output, error));
    adjacency->file = file;
    file = NULL;
cleanup:
    if (file)
        fclose(file);
    kc_output_discard(&output);
    return status;
}

kc_status kc_adjacency_open(kc_adjacency *adjacency, kc_network_reader *reader, const char *path,
                            kc_error *error)
{
    kc_pass_input input = kc_pass_borrow(reader, 1);
    const kc_network_info *info = input.info;
    *adjacency = (kc_adjacency){.genes = info->genes.count,
                                .q_column = kc_pass_find_column(&input, "q_value"),
                                .score_column = kc_pass_find_column(&input, "score"),
                                .rank_column = kc_pass_find_column(&input, "rank")};
    if (adjacency->rank_column < 0)
        adjacency->score_column = -1;
    KC_CHECK(kc_catalogue_read(&adjacency->conditions, &info->extras, error));
    adjacency->stride = sizeof(kc_link_entry) + kc_adjacency_conditions_at(adjacency) +
                        KC_DIVIDE_UP((size_t)adjacency->conditions.count, 32) * 4;
    KC_CHECK(KC_ALLOCATE(adjacency->condition_edges, adjacency->conditions.count + 1, error));
    KC_CHECK(KC_ALLOCATE(adjacency->offsets, adjacency->genes + 1, error));
    for (int32_t gene = 0; gene < adjacency->genes; gene++)
        adjacency->offsets[gene + 1] =
            adjacency->offsets[gene] + kc_network_reader_degree(reader, gene);
    return load(adjacency, path, info->digest) ? KC_OK : make(adjacency, reader, path, error);
}

void kc_adjacency_close(kc_adjacency *adjacency)
{
    if (adjacency->file)
        fclose(adjacency->file);
    kc_catalogue_free(&adjacency->conditions);
    free(adjacency->offsets);
    free(adjacency->condition_edges);
    *adjacency = (kc_adjacency){0};
}

kc_status kc_adjacency_read(const kc_adjacency *adjacency, int32_t gene, kc_bytes *entries,
                            kc_error *error)
{
    const int64_t *offsets = adjacency->offsets;
    size_t bytes = (size_t)(offsets[gene + 1] - offsets[gene]) * adjacency->stride;
    entries->length = 0;
    KC_CHECK(kc_bytes_reserve(entries, bytes, error));
    bool sound = pread(fileno(adjacency->file), entries->data, bytes,
                       offsets[gene] * (off_t)adjacency->stride) == (ssize_t)bytes;
    for (size_t at = 0; sound && at < bytes; at += adjacency->stride) {
        const kc_link_entry *entry = (const kc_link_entry *)(entries->data + at);
        sound = entry->gene == gene && entry->other >= 0 && entry->other < adjacency->genes &&
                fabsf(entry->r) <= 1;
    }
    if (!sound)
        return kc_fail(error, "the server's index of this network is damaged; delete its file "
                              "links, and start the server again");
    entries->length = bytes;
    return KC_OK;
}
