# The commands that take data in memory, and give their results back.

with_scratch <- function(action) {
  folder <- tempfile("kincc-")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  action(folder)
}

given_or <- function(given, default) {
  if (is.null(given)) default else given
}

beside <- function(table, kind) {
  paste0(sub("\\.[^./]*$", "", sub("\\.gz$", "", table)), ".", kind, ".tsv")
}

build <- function(command, x, annotations, output, options) {
  if (isTRUE(options[["dry_run"]])) {
    fail("a dry run gives no network; use network_plan() or run_kincc()")
  }
  with_scratch(function(folder) {
    run_words(command, c(output = output, write_inputs(folder, "input", x, annotations, options)))
  })
  read_network(output)
}

network <- function(x, annotations = NULL, output = NULL, ...) {
  build("network", x, annotations, given_or(output, tempfile("kincc-")), list(...))
}

network_plan <- function(x, annotations = NULL, ...) {
  with_scratch(function(folder) {
    inputs <- write_inputs(folder, "input", x, annotations, list(...))
    run_words("network", c(output = file.path(folder, "results"), inputs, dry_run = TRUE))
  })
}

similarity <- function(x, output = NULL, ...) {
  build("similarity", x, NULL, given_or(output, tempfile("kincc-", fileext = ".h5")), list(...))
}

contrast <- function(x, annotations = NULL, output = NULL, ...) {
  with_scratch(function(folder) {
    links <- given_or(output, file.path(folder, "contrast.tsv"))
    inputs <- write_inputs(folder, "input", x, annotations, list(...))
    ranked <- given_or(inputs[["nodes"]], beside(links, "nodes"))
    run_words("contrast", c(output = links, nodes = ranked, inputs))
    list(links = read_table(links), genes = read_table(ranked))
  })
}

propagate <- function(net, seeds, output = NULL, ...) {
  with_scratch(function(folder) {
    table <- given_or(output, file.path(folder, "candidates.tsv"))
    inputs <- write_options(folder, list(seeds = seeds, ...))
    run_words("propagate", c(input = as_network(net)$file, output = table, inputs))
    read_table(table)
  })
}

preserve <- function(net, x, annotations = NULL, output = NULL, ...) {
  with_scratch(function(folder) {
    table <- given_or(output, file.path(folder, "preservation.tsv"))
    inputs <- write_inputs(folder, "matrix", x, annotations, list(...))
    scores <- given_or(inputs[["eigengenes"]], beside(table, "eigengenes"))
    tests <- given_or(inputs[["associations"]], beside(table, "associations"))
    paths <- list(input = as_network(net)$path, output = table, eigengenes = scores)
    run_words("preserve", c(paths, associations = tests, inputs))
    list(
      modules = read_table(table),
      eigengenes = widen_eigengenes(read_table(scores)),
      associations = if (file.exists(tests)) read_table(tests) else data.frame()
    )
  })
}
