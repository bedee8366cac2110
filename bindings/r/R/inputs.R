# Data in memory, as files for the program. Matrices go as AnnData, which keeps every bit.

is_path <- function(x) {
  is.character(x) && length(x) == 1 && is.null(dim(x))
}

is_table <- function(x) {
  inherits(x, c("data.frame", "DataFrame"))
}

# Row numbers, also those that are left after taking a subset, are no names.
has_row_names <- function(frame) {
  is.character(attr(frame, "row.names"))
}

as_frame <- function(table) {
  frame <- as.data.frame(table, optional = TRUE)
  frame[vapply(frame, function(column) is.atomic(column) && is.null(dim(column)), NA)]
}

share_of_numbers <- function(column) {
  text <- as.character(column[!is.na(column)])
  sum(!is.na(suppressWarnings(as.numeric(text)))) / max(length(text), 1)
}

text_type <- function() {
  hdf5r::H5T_STRING$new(size = Inf)$set_cset("UTF-8")
}

put <- function(group, name, values) {
  type <- if (is.character(values)) text_type()
  if (is.character(values)) values <- enc2utf8(values)
  group$create_dataset(name, values, dtype = type, chunk_dims = NULL)$close()
}

put_attribute <- function(group, name, texts) {
  group$create_attr(name, enc2utf8(texts), dtype = text_type())$close()
}

put_frame <- function(file, path, index, frame) {
  group <- file$create_group(path)
  on.exit(group$close())
  put(group, "_index", index)
  headings <- chartr("/", "_", as.character(names(frame)))
  if (anyDuplicated(headings)) fail("some columns share a name: ", toString(headings))
  if (length(headings)) put_attribute(group, "column-order", headings)
  for (i in seq_along(headings)) {
    if (is.numeric(frame[[i]])) {
      put(group, headings[i], as.double(frame[[i]]))
    } else {
      labels <- factor(frame[[i]])
      column <- group$create_group(headings[i])
      put(column, "codes", replace(as.integer(labels) - 1L, is.na(labels), -1L))
      put(column, "categories", c(levels(labels), "")) # never an empty list
      column$close()
    }
  }
}

as_general_sparse <- function(values) {
  Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), values)
}

# R's columns are HDF5's rows, so samples are in rows there, as AnnData has them.
put_values <- function(file, values) {
  if (inherits(values, "sparseMatrix")) {
    values <- as_general_sparse(values)
    group <- file$create_group("X")
    on.exit(group$close())
    put_attribute(group, "encoding-type", "csr_matrix")
    put(group, "data", values@x)
    put(group, "indices", values@i)
    put(group, "indptr", values@p)
  } else {
    values <- as.matrix(values)
    if (!is.numeric(values)) fail("a matrix must hold numbers, not ", typeof(values))
    storage.mode(values) <- "double"
    put(file, "X", values)
  }
}

split_frame <- function(frame) {
  is_value <- vapply(frame, is.numeric, NA)
  values <- as.matrix(frame[is_value])
  colnames(values) <- names(frame)[is_value]
  rows <- frame[!is_value]
  if (!has_row_names(frame) && length(rows)) {
    rownames(values) <- as.character(rows[[1]])
    rows <- rows[-1]
  }
  for (heading in names(rows)) {
    if (share_of_numbers(rows[[heading]]) > 0.5) {
      fail("the column ", heading, " holds numbers as text; convert it or drop it")
    }
    message("kincc: the column ", heading, " holds text, not values")
  }
  list(values = values, rows = rows)
}

split_experiment <- function(x, layer) {
  assays <- SummarizedExperiment::assayNames(x)
  if (is.null(layer)) layer <- if ("counts" %in% assays) "counts" else c(assays, list(1))[[1]]
  if (length(assays) > 1) message("kincc: taking the assay ", layer, "; layer names another")
  values <- SummarizedExperiment::assay(x, layer)
  list(
    values = values,
    rows = as_frame(SummarizedExperiment::rowData(x)),
    columns = as_frame(SummarizedExperiment::colData(x))
  )
}

# The values with genes in rows, and what is known of the rows and of the columns.
split_dataset <- function(x, layer, transpose) {
  if (length(dim(x)) != 2) fail("a matrix must have 2 dimensions, not ", length(dim(x)))
  if (inherits(x, "SummarizedExperiment")) {
    parts <- split_experiment(x, layer)
  } else {
    if (!is.null(layer)) fail("layer is for a SummarizedExperiment or a file")
    parts <- if (is_table(x)) split_frame(as.data.frame(x, optional = TRUE)) else list(values = x)
  }
  if (inherits(parts$values, "DelayedArray") && DelayedArray::is_sparse(parts$values)) {
    # In blocks, as its own conversion turns NA into 0.
    grid <- DelayedArray::colAutoGrid(parts$values)
    blocks <- DelayedArray::blockApply(parts$values, as_general_sparse, grid = grid)
    parts$values <- `dimnames<-`(do.call(cbind, blocks), dimnames(parts$values))
  }
  if (isTRUE(transpose)) {
    parts <- list(values = Matrix::t(parts$values), rows = parts$columns, columns = parts$rows)
  }
  parts
}

names_along <- function(x, side) {
  given <- dimnames(x)[[side]]
  if (is.null(given)) as.character(seq_len(dim(x)[side])) else given
}

write_lines <- function(lines, path) {
  writeLines(enc2utf8(lines), path, useBytes = TRUE)
  path
}

write_table <- function(table, path) {
  frame <- as_frame(table)
  columns <- c(if (has_row_names(frame)) list(name = rownames(frame)), frame)
  quoted <- function(text) paste0('"', gsub('"', '""', enc2utf8(text), fixed = TRUE), '"')
  cells <- lapply(unname(columns), function(column) {
    text <- if (is.numeric(column)) exact_text(column) else quoted(as.character(column))
    replace(text, is.na(column), "NA")
  })
  heading <- paste(quoted(names(columns)), collapse = "\t")
  write_lines(c(heading, do.call(paste, c(cells, sep = "\t"))), path)
}

write_annotations <- function(annotations, path) {
  if (is.null(annotations) || is_path(annotations)) {
    return(annotations)
  }
  if (!is_table(annotations)) fail("annotations must be a data frame or a path")
  frame <- as_frame(annotations)
  for (heading in names(Filter(is.factor, frame))) {
    if (nlevels(frame[[heading]]) > 2 && share_of_numbers(frame[[heading]]) == 1) {
      fail(
        "the levels of ", heading, " would be taken for amounts; rename them, or give the ",
        "matrix in memory, and every sample's name in the annotations' row names"
      )
    }
  }
  write_table(frame, path)
}

# The paths of the matrix and of the annotations that are not inside it.
write_dataset <- function(stem, x, annotations, layer = NULL, transpose = FALSE) {
  if (!is_path(x)) {
    parts <- split_dataset(x, layer, transpose)
    samples <- names_along(parts$values, 2)
    columns <- as.list(parts$columns)
    # Inside the file they keep their types. Other tables are for kincc to join.
    if (is_table(annotations) && all(samples %in% rownames(as_frame(annotations)))) {
      frame <- as_frame(annotations)
      columns[names(frame)] <- frame[match(samples, rownames(frame)), , drop = FALSE]
      annotations <- NULL
    }
    x <- paste0(stem, ".h5ad")
    file <- hdf5r::H5File$new(x, "w")
    on.exit(file$close())
    put_attribute(file, "encoding-type", "anndata")
    put_values(file, parts$values)
    put_frame(file, "var", names_along(parts$values, 1), parts$rows)
    put_frame(file, "obs", samples, columns)
  }
  list(x, write_annotations(annotations, paste0(stem, ".samples.tsv")))
}

# The options, with files in place of those that hold data.
write_options <- function(folder, options) {
  seeds <- options[["seeds"]]
  is_file <- is_path(seeds) && utils::file_test("-f", seeds)
  if (length(seeds) && is.atomic(seeds) && !is_file) {
    text <- if (is.numeric(seeds)) exact_text(seeds) else as.character(seeds)
    options[["seeds"]] <- write_lines(text, file.path(folder, "seeds.txt"))
  }
  if (!is.null(options[["replicate"]])) {
    options[c("replicate", "replicate_amx")] <- write_dataset(
      file.path(folder, "replicate"), options[["replicate"]], options[["replicate_amx"]]
    )
  }
  for (i in which(vapply(options, is_table, NA))) {
    options[[i]] <- write_table(options[[i]], file.path(folder, paste0(names(options)[i], ".tsv")))
  }
  options
}

# The options for a command that takes its matrix after this flag.
write_inputs <- function(folder, flag, x, annotations, options) {
  if (!is.null(options[["amx"]])) fail("give the samples' table as annotations, not as amx")
  paths <- write_dataset(
    file.path(folder, "matrix"), x, annotations, options[["layer"]], options[["transpose"]]
  )
  names(paths) <- c(flag, "amx")
  if (!is_path(x)) options[c("layer", "transpose")] <- NULL
  c(paths, write_options(folder, options))
}
