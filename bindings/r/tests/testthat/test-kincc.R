# These run the program, which KINCC names or the PATH holds.

quietly <- suppressMessages
folder <- tempfile()
dir.create(folder)
at <- function(...) file.path(folder, ...)
command <- function(...) processx::run(find_program(), as.character(c(...)))$stdout
digest_of <- function(path) sub("(?s).*digest +(\\w+).*", "\\1", command("info", path), perl = TRUE)

command(
  "simulate", "--output", at("m.tsv"), "--genes", 60, "--samples", 60, "--modules", 2,
  "--module-size", 20, "--traits", 1, "--missing", 0.01
)
values <- as.matrix(read.delim(at("m.tsv"), row.names = 1))
rownames(values)[1:7] <- c("NA", "007", "=1+1", 'say "hi"', "\u03b2eta", "$(touch x)", "1e5")
frame <- data.frame(gene = rownames(values), values, row.names = NULL)
write.csv(frame, at("m.csv"), row.names = FALSE)
samples <- read.delim(at("m.annotations.tsv"), row.names = 1)
amx <- c("--amx", at("m.annotations.tsv"))
command("network", "--input", at("m.csv"), amx, "--output", at("results"), "--threads", 1)
net <- read_network(at("results"))

test_that("network gives the command line's digest", {
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(other = -values, counts = values),
    colData = samples
  )
  inputs <- list(
    list(values, samples[60:1, ]),
    list(frame, read.delim(at("m.annotations.tsv"))),
    list(experiment),
    list(at("m.csv"), samples)
  )
  for (input in inputs) {
    options <- list(no_modules = TRUE, groups = "none", threads = 1, backend = "cpu")
    log <- capture_messages(result <- do.call(network, c(input, options)))
    expect_match(log, "60 genes by 60 samples", all = FALSE)
    expect_identical(network_digest(result), digest_of(net$file))
  }
})

test_that("values arrive exactly in every container", {
  set.seed(1)
  counts <- matrix(rbinom(200, 2^24, 0.9) * rbinom(200, 1, 0.7), 5)
  counts[1] <- NA
  scaled <- counts * 2^-70
  stored <- function(...) {
    result <- quietly(similarity(..., threads = 1, backend = "cpu"))
    matrix <- with_file(result, function(file) t(with_object(file[["matrix"]], \(x) x$read())))
    replace(matrix, is.nan(matrix), NA)
  }
  sparse <- Matrix::Matrix(scaled, sparse = TRUE)
  expect_identical(stored(counts), counts + 0)
  expect_identical(stored(t(scaled), transpose = TRUE), scaled)
  expect_identical(stored(as.data.frame(scaled)), scaled)
  expect_identical(stored(methods::as(sparse, "TsparseMatrix")), scaled)
  expect_identical(stored(DelayedArray::DelayedArray(sparse)), scaled)
})

test_that("sparse data stay sparse", {
  x <- Matrix::sparseMatrix(1, 2, x = 1, dims = c(1e5, 1e5)) # dense, 80 GB
  expect_error(network(x, no_such_flag = 1), "--no-such-flag")
})

test_that("numbered levels stay labels", {
  numbered <- data.frame(kind = factor(1:60 %% 3), row.names = colnames(values))
  result <- quietly(network(values, numbered, clusmethod = "none", groups = "none", threads = 1))
  expect_setequal(associations(result)$label, c("", "0", "1", "2"))
  expect_error(network(at("m.csv"), numbered), "levels of kind")
})

test_that("edges and neighbours are those of the folder's table", {
  written <- read_result(net, "edges")
  expect_identical(edges(net)[1:2], setNames(written[1:2], c("source", "target")))
  expect_equal(edges(net)$r, written$Similarity_Score, tolerance = 1e-7)
  expect_match(names(edge_tests(net)), "^test/", all = FALSE)
  for (gene in c(genes(net)[c(1, 5, 60)], setdiff(genes(net), nodes(net)$name)[1])) {
    own <- written[written$Source == gene | written$Target == gene, ]
    own <- own[order(-abs(own$Similarity_Score)), ]
    found <- neighbours(net, gene)
    expect_identical(found$gene, as.character(ifelse(own$Source == gene, own$Target, own$Source)))
    expect_equal(found$r, own$Similarity_Score, tolerance = 1e-7)
  }
  expect_error(neighbours(net, "absent"), "no gene absent")
})

test_that("graphs are the adjacency that extract writes", {
  command("extract", "--input", net$file, "--output", at("a.mtx"))
  matrix <- as_sparse(net)
  expect_equal(sort(matrix@x), sort(Matrix::readMM(at("a.mtx"))@x), tolerance = 1e-7)
  graph <- as_igraph(net)
  linked <- nodes(net)$name
  expect_equal(
    as.matrix(igraph::as_adjacency_matrix(graph, attr = "r")), as.matrix(matrix[linked, linked])
  )
  expect_equal(igraph::V(graph)$Neighbours, unname(igraph::degree(graph)))
  expect_equal(nodes(net$file), nodes(net)[c("name", "Degree")])
})

test_that("modules go back into an experiment", {
  experiment <- add_modules(net, SummarizedExperiment::SummarizedExperiment(values[60:1, 60:1]))
  rows <- SummarizedExperiment::rowData(experiment)
  expect_equal(as.vector(table(rows$kincc_module)), modules(net)$genes)
  for (gene in rownames(rows)[!is.na(rows$kincc_module)]) {
    scores <- experiment[[paste0("kincc_module_", rows[gene, "kincc_module"])]]
    r <- cor(values[gene, 60:1], scores, use = "complete.obs")
    expect_lt(abs(r - rows[gene, "kincc_membership"]), 0.05)
  }
  rownames(experiment) <- paste0("x", 1:60)
  expect_error(add_modules(net, experiment), "none of the experiment's genes")
})

test_that("pooled cells get their own eigengenes, and symbols are known", {
  set.seed(2)
  programmes <- matrix(rnorm(800), 2)
  rates <- rbind(exp(programmes[rep(1:2, each = 20), ]), matrix(1, 60, 400))
  counts <- Matrix::Matrix(rpois(40000, rates), 100, sparse = TRUE)
  dimnames(counts) <- list(sprintf("ENSG%011d", 1:100), paste0("cell", 1:400))
  cells <- SummarizedExperiment::SummarizedExperiment(
    list(counts = counts),
    rowData = data.frame(gene_name = paste0("SYM", 1:100))
  )
  result <- quietly(network(cells, pool = 8, threads = 1))
  expect_identical(neighbours(result, "SYM3"), neighbours(result, rownames(counts)[3]))
  cells <- add_modules(result, cells)
  module <- SummarizedExperiment::rowData(cells)$kincc_module[1]
  expect_gt(cor(cells[[paste0("kincc_module_", module)]], programmes[1, ]), 0.7)
})

test_that("contrast, propagate and preserve give the command line's tables", {
  expect_as_written <- function(name, ...) {
    command(name, ..., "--output", at("expected.tsv"))
    expect_identical(readLines(at(name)), readLines(at("expected.tsv")))
  }
  groups <- c(names(samples)[1], unique(samples[[1]]))
  changed <- quietly(contrast(values, samples, at("contrast"), groups = groups))
  expect_as_written(
    "contrast", "--input", at("m.csv"), amx, "--groups", paste(groups, collapse = ",")
  )
  expect_equal(sum(changed$genes$changed), 2 * nrow(changed$links))
  ranked <- quietly(propagate(net, c("007", "1e5"), at("propagate"), lambda = 2))
  writeLines(c("007", "1e5"), at("seeds"))
  expect_as_written("propagate", "--input", net$file, "--seeds", at("seeds"), "--lambda", 2)
  expect_setequal(ranked$gene[ranked$seed], c("007", "1e5"))
  expect_setequal(ranked$gene, rownames(values))
  held <- quietly(preserve(net, values, samples, at("preserve")))
  expect_as_written("preserve", "--input", net$path, "--matrix", at("m.csv"), amx)
  expect_equal(held$eigengenes, eigengenes(net), tolerance = 1e-5)
  expect_identical(nrow(held$associations), nrow(associations(net)))
  expect_identical(nrow(quietly(preserve(net, values))$associations), 0L)
})

test_that("options reach the program untouched", {
  name <- at("a b; $(touch x) 'q'.h5")
  result <- quietly(similarity(values, name, preout = FALSE, top_n = 1e5, mincorr = NULL))
  expect_true(file.exists(name))
  expect_match(run_kincc("info", result$file), "--preout false", all = FALSE)
  expect_identical(nrow(edges(quietly(similarity(values, mincorr = 1)))), 0L)
  ranks <- data.frame(a = 0:59, row.names = colnames(values))
  plan <- quietly(network_plan(values, ranks, samples = "a>9", samples = "a<50", json = TRUE))
  expect_match(plan, '"samples": ?40\\b', all = FALSE)
  expect_error(network(values, dry_run = TRUE), "dry run")
})

test_that("errors name their cause", {
  expect_error(network(values, topk = 3), "^unknown option --topk.*--top-k", class = "kincc_error")
  expect_error(network(data.frame(values, late = c("?", 2:60))), "late holds numbers as text")
  expect_error(read_network(at("m.tsv")), "not a network")
  expect_error(modules(net$file), "has no modules/modules.tsv")
  program <- find_program()
  on.exit(Sys.setenv(KINCC = program))
  Sys.setenv(KINCC = at("old"))
  expect_error(similarity(values), "/old was not found")
  writeLines(c("#!/bin/sh", "echo kincc 0.1.0"), at("old"))
  Sys.chmod(at("old"), "755")
  expect_error(similarity(values), "/old --version says 'kincc 0.1.0'")
})

test_that("an interrupt stops the program and keeps its journal", {
  interrupt <- function(line) {
    if (grepl("scored", conditionMessage(line))) tools::pskill(Sys.getpid(), tools::SIGINT)
    invokeRestart("muffleMessage")
  }
  x <- matrix(rnorm(600000), 3000)
  outcome <- tryCatch(
    withCallingHandlers(
      similarity(x, at("stopped.h5"), clusmethod = "gmm", threads = 1, backend = "cpu"),
      message = interrupt
    ),
    interrupt = function(condition) "interrupted"
  )
  expect_identical(outcome, "interrupted")
  expect_identical(list.files(folder, "^stopped"), "stopped.h5.journal")
})

test_that("a notebook shows the summary and figures", {
  expect_output(print(net), "60 genes, 60 samples")
  expect_match(repr::repr_html(net), '<table.*<img alt="module-map.svg" src="data:image/svg')
})
