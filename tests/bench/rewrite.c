/* Times the network writer alone: loads a network, and writes it again.
 * usage: bench-rewrite NET.h5 COPY.h5 THREADS
 * Prints wall seconds, CPU seconds, and CPU seconds of the thread that feeds the writer. */
#include "core/clock.h"
#include "io/network/reader.h"
#include "io/network/writer.h"

#include <stdio.h>

enum { WRITER_MEMORY = 128 << 20 };

static kc_status time_writer(const char *path, const kc_network_header *header,
                             const kc_edges *edges, int threads, kc_error *error)
{
    kc_status status;
    kc_network_writer *writer;
    kc_network_summary summary;
    kc_network_resources resources = {threads, WRITER_MEMORY};
    double wall = kc_clock_now(), all = kc_clock_read(CLOCK_PROCESS_CPUTIME_ID);
    double own = kc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    KC_TRY(kc_network_writer_open(&writer, path, header, resources, error));
    KC_TRY(kc_network_writer_append(writer, edges, error));
    KC_TRY(kc_network_writer_commit(writer, &summary, error));
    printf("%.4f %.4f %.4f\n", kc_clock_now() - wall, kc_clock_read(CLOCK_PROCESS_CPUTIME_ID) - all,
           kc_clock_read(CLOCK_THREAD_CPUTIME_ID) - own);
cleanup:
    kc_network_writer_close(writer);
    return status;
}

int main(int argc, char **argv)
{
    kc_status status;
    kc_error error;
    kc_network_reader *reader = NULL;
    kc_matrix matrix = {0};
    kc_edges edges = {0};
    if (argc != 4)
        KC_TRY(kc_fail_usage(&error, "usage: bench-rewrite NET.h5 COPY.h5 THREADS"));
    KC_TRY(kc_network_reader_open(&reader, argv[1], &error));
    const kc_network_info *info = kc_network_reader_info(reader);
    kc_network_header header = {.matrix = &matrix, .params = info->params};
    KC_TRY(kc_network_reader_matrix(reader, 0, &matrix, &error));
    KC_TRY(kc_network_reader_rows(reader, 0, info->edges, &edges, &error));
    KC_TRY(time_writer(argv[2], &header, &edges, (int)strtol(argv[3], NULL, 10), &error));
cleanup:
    if (status != KC_OK)
        fprintf(stderr, "%s\n", error.message);
    kc_edges_free(&edges);
    kc_matrix_free(&matrix);
    kc_network_reader_close(reader);
    return (int)status;
}
