/* Opens two networks, and gives their genes and samples joint numbers. */
#include "analysis/inspect/diff/side.h"

static kc_status open_network(kc_side *side, int threads, kc_error *error)
{
    KC_CHECK(kc_network_reader_open(&side->reader, side->path, error));
    side->info = kc_network_reader_info(side->reader);
    KC_CHECK(kc_network_reader_matrix(side->reader, threads, &side->matrix, error));
    KC_CHECK(kc_network_reader_cutoffs(side->reader, &side->cutoffs, error));
    return kc_gene_table_create(&side->table, &side->matrix, &side->info->params,
                                KC_GENE_TABLE_PLAIN, threads, error);
}

static kc_status number_names(kc_side *side, kc_name_index *genes, kc_name_index *samples,
                              kc_error *error)
{
    KC_CHECK(kc_name_index_add_all(genes, &side->matrix.genes, &side->joint_genes, error));
    return kc_name_index_add_all(samples, &side->matrix.samples, &side->joint_samples, error);
}

/* kincc's networks are numbered first, as the one that sets the order needs no sorting. */
static kc_status load_matrices(kc_side sides[2], kc_name_index *genes,
                               const kc_read_options *reading, kc_error *error)
{
    kc_status status = KC_OK;
    kc_name_index samples = {0};
    for (kc_side *side = sides; side < sides + 2; side++) {
        if (strcmp(side->path, "-") != 0 && kc_network_recognise(side->path)) {
            KC_TRY(open_network(side, reading->threads, error));
            KC_TRY(number_names(side, genes, &samples, error));
        }
    }
    for (kc_side *side = sides; side < sides + 2; side++) {
        if (!side->reader && side->matrix_path) {
            KC_TRY(kc_matrix_read(&side->matrix, side->matrix_path, reading, error));
            KC_TRY(number_names(side, genes, &samples, error));
        }
    }
    sides[0].samples = sides[1].samples = samples.names.count;
cleanup:
    kc_name_index_free(&samples);
    return status;
}

/* A text network that came with no matrix is taken to share the other's order. */
static kc_status read_listing(kc_side *side, kc_side *other, kc_name_index *genes, size_t memory,
                              kc_error *error)
{
    const kc_side *guide = kc_side_has_matrix(side) ? side : other;
    side->listing = (kc_listing){genes, kc_side_has_matrix(guide) ? &guide->matrix.genes : NULL,
                                 .memory = memory};
    KC_CHECK(kc_listing_read(&side->listing, side->path, error));

    int32_t listed = side->listing.samples;
    int32_t expected = kc_side_has_matrix(guide) ? guide->matrix.samples.count : side->samples;
    if (listed > 0 && expected > 0 && listed != expected)
        return kc_fail(error,
                       "%s: its sample strings have %d digits, and %s has %d samples; give each "
                       "text network's own matrix with --matrix-a or --matrix-b",
                       kc_stream_name(side->path), listed,
                       kc_stream_name(guide == side ? side->matrix_path : other->path), expected);
    side->samples = other->samples = KC_MAX(side->samples, listed);
    return KC_OK;
}

static kc_status invert_genes(kc_side *side, int32_t genes, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(side->own_genes, genes, error));
    memset(side->own_genes, -1, (size_t)genes * sizeof *side->own_genes);
    for (int32_t g = 0; g < side->matrix.genes.count; g++)
        side->own_genes[side->joint_genes[g]] = g;
    return KC_OK;
}

static kc_status check_names_can_meet(const kc_side sides[2], kc_error *error)
{
    if (kc_side_has_matrix(&sides[0]) || kc_side_has_matrix(&sides[1]) ||
        sides[0].listing.numbered == sides[1].listing.numbered)
        return KC_OK;
    return kc_fail_usage(error,
                         "%s has numbers for genes, and %s has names; give the matrix with "
                         "--matrix, so that they can be joined",
                         kc_stream_name(sides[sides[1].listing.numbered].path),
                         kc_stream_name(sides[sides[0].listing.numbered].path));
}

kc_status kc_side_open_both(kc_side sides[2], kc_name_index *genes, const kc_read_options *reading,
                            size_t memory, kc_error *error)
{
    KC_CHECK(load_matrices(sides, genes, reading, error));
    for (int i = 0; i < 2; i++)
        if (!sides[i].reader)
            KC_CHECK(read_listing(&sides[i], &sides[1 - i], genes, memory / 2, error));
    KC_CHECK(check_names_can_meet(sides, error));
    for (int i = 0; i < 2; i++) {
        if (kc_side_has_matrix(&sides[i]))
            KC_CHECK(invert_genes(&sides[i], genes->names.count, error));
        KC_CHECK(kc_side_start(&sides[i], genes, memory / 2, error));
    }
    return KC_OK;
}
