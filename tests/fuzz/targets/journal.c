/* A journal or a part: as it is, and again with its checksums made right. */
#include "../fuzz.h"

#include "io/journal/scan.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

static void scan(const uint8_t *data, size_t size)
{
    kc_error error;
    kc_run_job job;
    kc_contents contents = {0};
    kc_bytes scratch = {0};
    kc_matrix matrix = {0};
    int file = open(kc_fuzz_file("journal", data, size), O_RDONLY | O_CLOEXEC);
    if (kc_scan_job(file, &job, &error) == KC_OK &&
        kc_scan_records(file, &job, &contents, &error) == KC_OK) {
        kc_edges edges = {0};
        for (size_t i = 0; i < contents.count; i++) {
            const kc_entry *entry = &contents.entries[i];
            if (kc_scan_edges(file, &job, entry->offset, &scratch, &edges, &error) != KC_OK)
                continue;
            assert((int64_t)edges.count == entry->edges);
            for (size_t k = 0; k < edges.count; k++)
                assert(edges.items[k].target >= 0 &&
                       edges.items[k].target < edges.items[k].source &&
                       edges.items[k].source < job.genes && edges.items[k].size <= job.samples);
        }
        kc_edges_free(&edges);
        if (contents.matrix_offset &&
            kc_scan_matrix(file, &job, contents.matrix_offset, &matrix, &error) == KC_OK)
            assert(matrix.genes.count == job.genes && matrix.samples.count == job.samples);
    }
    kc_matrix_free(&matrix);
    kc_bytes_free(&scratch);
    free(contents.entries);
    close(file);
}

static void reseal(uint8_t *data, size_t size)
{
    kc_error error;
    kc_run_job job;
    kc_journal_record record;
    memcpy(&job, data, sizeof job);
    job.checksum = XXH3_64bits(&job, offsetof(kc_run_job, checksum));
    memcpy(data, &job, sizeof job);
    for (size_t at = sizeof job; size - at >= sizeof record;
         at += sizeof record + record.payload_bytes) {
        memcpy(&record, data + at, sizeof record);
        kc_piece payload = {data + at + sizeof record,
                            KC_MIN(record.payload_bytes, size - at - sizeof record)};
        if (kc_journal_record_seal(&record, &job, &payload, 1, &error) != KC_OK)
            abort();
        memcpy(data + at, &record, sizeof record);
    }
}

KC_FUZZ_TARGET(journal)
{
    scan(data, size);
    uint8_t *sealed = size >= sizeof(kc_run_job) ? malloc(size) : NULL;
    if (!sealed)
        return;
    memcpy(sealed, data, size);
    reseal(sealed, size);
    scan(sealed, size);
    free(sealed);
}
