#include "engine/sink.h"

static kc_status open_file(void *context, const kc_network_header *header,
                           kc_network_resources resources, kc_error *error)
{
    kc_file_sink *file = context;
    kc_network_writer_close(file->writer);
    file->writer = NULL;
    return kc_network_writer_open(&file->writer, file->path, header, resources, error);
}

static kc_status append_to_file(void *context, const kc_edges *edges, kc_error *error)
{
    return kc_network_writer_append(((kc_file_sink *)context)->writer, edges, error);
}

static kc_status commit_file(void *context, kc_network_summary *summary, kc_error *error)
{
    return kc_network_writer_commit(((kc_file_sink *)context)->writer, summary, error);
}

kc_edge_sink kc_sink_choose(const kc_edge_sink *given, kc_file_sink *file)
{
    return given ? *given : (kc_edge_sink){open_file, append_to_file, commit_file, file};
}
