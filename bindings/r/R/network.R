# A results folder or a network file. kincc-network(5) describes the file.

newest_format <- 2

# Objects are closed one by one, as hdf5r's close_all() collects all of R's garbage each time.
with_object <- function(object, action) {
  on.exit(object$close())
  action(object)
}

read_attribute <- function(file, name) {
  with_object(file$attr_open(name), function(attribute) attribute$read())
}

with_file <- function(net, action) {
  path <- as_network(net)$file
  if (!file.exists(path)) fail(path, ": there is no such file")
  if (!hdf5r::is_hdf5(path)) fail(path, " is not a network of kincc's")
  file <- hdf5r::H5File$new(path, "r")
  on.exit(file$close())
  if (!file$attr_exists("format") || !identical(read_attribute(file, "format"), "kincc-network")) {
    fail(path, " is not a network of kincc's")
  }
  if (read_attribute(file, "format_version") > newest_format) {
    fail(path, " is from a later kincc; upgrade this package")
  }
  action(file)
}

read_network <- function(path) {
  path <- normalizePath(path, mustWork = FALSE)
  file <- if (dir.exists(path)) file.path(path, "network.h5") else path
  net <- structure(list(path = path, file = file), class = "kincc_network")
  with_file(net, function(file) net)
}

as_network <- function(net) {
  if (inherits(net, "kincc_network")) net else read_network(net)
}

# Rows count from 1, and NULL is all of them. Offsets may pass 2^31, so int64 becomes double.
read_column <- function(file, name, rows = NULL) {
  flags <- hdf5r::h5const$H5TOR_CONV_INT64_FLOAT_FORCE
  with_object(file[[name]], function(dataset) {
    is_empty <- if (is.null(rows)) dataset$dims == 0 else !length(rows)
    if (is_empty) numeric() else dataset$read(if (!is.null(rows)) list(rows), flags = flags)
  })
}

read_texts <- function(file, name) {
  texts <- as.character(read_column(file, name))
  Encoding(texts) <- "UTF-8"
  texts
}

read_edges <- function(file, rows = NULL, tests = FALSE) {
  stored <- c("source", "target", "r", "size", "cluster", "clusters", "margin")
  stored <- intersect(stored, with_object(file[["edges"]], names))
  extras <- read_texts(file, "extra/names")
  wanted <- which(startsWith(extras, "test/") == tests)
  paths <- c(paste0("edges/", stored), sprintf("extra/%d", wanted - 1L))
  columns <- lapply(paths, function(path) read_column(file, path, rows))
  names(columns) <- c(stored, extras[wanted])
  all_genes <- read_texts(file, "genes")
  columns[1:2] <- lapply(columns[1:2], function(numbers) all_genes[numbers + 1])
  list2DF(columns)
}

rows_of_gene <- function(file, gene) {
  rows_in <- function(offsets, i) offsets[i] + seq_len(offsets[i + 1] - offsets[i])
  offsets <- read_column(file, "index/source_offsets")
  steps <- rows_in(read_column(file, "index/target_offsets"), gene)
  sources <- unique(gene + cumsum(read_column(file, "index/source_steps", steps)))
  # Each read is slow in R, so those of about a million rows are joined.
  batches <- split(sources, cumsum(diff(offsets)[sources]) %/% 1e6)
  later <- lapply(batches, function(batch) {
    rows <- unlist(lapply(batch, rows_in, offsets = offsets))
    rows[read_column(file, "edges/target", rows) == gene - 1]
  })
  c(rows_in(offsets, gene), unlist(later, use.names = FALSE))
}

network_digest <- function(net) {
  with_file(net, function(file) read_attribute(file, "digest"))
}

genes <- function(net) {
  with_file(net, function(file) read_texts(file, "genes"))
}

edges <- function(net) {
  with_file(net, read_edges)
}

edge_tests <- function(net) {
  with_file(net, function(file) read_edges(file, tests = TRUE))
}

nodes <- function(net) {
  if (dir.exists(as_network(net)$path)) {
    return(read_result(net, "nodes"))
  }
  with_file(net, function(file) {
    degrees <- diff(read_column(file, "index/source_offsets")) +
      diff(read_column(file, "index/target_offsets"))
    data.frame(name = read_texts(file, "genes")[degrees > 0], Degree = degrees[degrees > 0])
  })
}

name_of_symbol <- function(net, symbol, all_genes) {
  table <- if (file.exists(table_path(net, "symbols"))) read_result(net, "symbols")
  found <- intersect(table$gene[table$symbol == symbol], all_genes)
  if (length(found) > 1) fail(symbol, " stands for ", toString(found), "; name one of them")
  if (!length(found)) fail("the network has no gene ", symbol)
  found
}

neighbours <- function(net, gene) {
  if (!is.character(gene) || length(gene) != 1) fail("gene must be one name or symbol")
  found <- with_file(net, function(file) {
    all_genes <- read_texts(file, "genes")
    if (!gene %in% all_genes) gene <- name_of_symbol(net, gene, all_genes)
    own <- read_edges(file, rows_of_gene(file, match(gene, all_genes)))
    is_source <- own$source == gene
    cbind(gene = replace(own$source, is_source, own$target[is_source]), own[-(1:2)])
  })
  found <- found[order(-abs(found$r)), ]
  rownames(found) <- NULL
  found
}

format.kincc_network <- function(x, ...) {
  sizes <- with_file(x, function(file) {
    size_of <- function(name) with_object(file[[name]], function(dataset) as.double(dataset$dims))
    vapply(c("genes", "samples", "edges/r"), size_of, 0)
  })
  sizes <- formatC(sizes, format = "f", digits = 0, big.mark = ",")
  sprintf(
    "kincc network of %s genes, %s samples and %s edges, in %s",
    sizes[1], sizes[2], sizes[3], x$path
  )
}

print.kincc_network <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

# For Jupyter, whose R kernel brings repr and base64enc.
network_html <- function(obj, ...) {
  text <- gsub("<", "&lt;", gsub("&", "&amp;", format(obj), fixed = TRUE), fixed = TRUE)
  table <- if (file.exists(table_path(obj, "modules/modules"))) repr::repr_html(modules(obj))
  shown <- "^(module-map|module-traits-[0-9]+|degrees)\\.svg$"
  images <- vapply(list.files(file.path(obj$path, "figures"), shown), function(name) {
    data <- base64enc::base64encode(file.path(obj$path, "figures", name))
    sprintf('<img alt="%s" src="data:image/svg+xml;base64,%s">', name, data)
  }, "")
  paste(c(paste0("<p>", text, "</p>"), table, images), collapse = "\n")
}
