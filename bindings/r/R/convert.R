# Networks as other packages' objects.

strongest_links <- function(net) {
  links <- edges(net)
  links$weight <- abs(links$r)
  if (!nrow(links)) {
    return(links)
  }
  # A pair's edges are next to each other.
  is_new <- function(end) c(TRUE, end[-1] != end[-length(end)])
  pair <- cumsum(is_new(links$source) | is_new(links$target))
  rows <- order(pair, -links$weight)
  links[rows[!duplicated(pair[rows])], ]
}

as_sparse <- function(net) {
  links <- strongest_links(net)
  all_genes <- genes(net)
  Matrix::sparseMatrix(
    match(links$target, all_genes), match(links$source, all_genes),
    x = links$r, dims = rep(length(all_genes), 2), dimnames = list(all_genes, all_genes),
    symmetric = TRUE
  )
}

as_igraph <- function(net) {
  igraph::graph_from_data_frame(strongest_links(net), directed = FALSE, vertices = nodes(net))
}

places_of <- function(wanted, known, kind) {
  if (anyDuplicated(wanted)) fail("some of the experiment's ", kind, " share a name")
  if (!any(wanted %in% known)) fail("none of the experiment's ", kind, " is in the network")
  match(wanted, known)
}

add_modules <- function(net, experiment, key = "kincc") {
  net <- as_network(net)
  scores <- eigengenes(net)
  if (file.exists(table_path(net, "modules/cell_eigengenes"))) {
    cells <- read_result(net, "modules/cell_eigengenes")
    scores <- data.frame(cells[names(scores)], row.names = cells$cell)
  }
  members <- nodes(net)
  members <- members[places_of(names_along(experiment, 1), members$name, "genes"), ]
  scores <- scores[places_of(names_along(experiment, 2), rownames(scores), "samples"), ,
    drop = FALSE
  ]
  rows <- SummarizedExperiment::rowData(experiment)
  rows[[paste0(key, "_module")]] <- members$Module
  rows[[paste0(key, "_membership")]] <- members$Membership
  columns <- SummarizedExperiment::colData(experiment)
  # An earlier network may have had more modules.
  columns <- columns[!startsWith(names(columns), paste0(key, "_module_"))]
  for (name in names(scores)) columns[[paste0(key, "_", name)]] <- scores[[name]]
  SummarizedExperiment::rowData(experiment) <- rows
  SummarizedExperiment::colData(experiment) <- columns
  experiment
}
