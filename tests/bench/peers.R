# Times a peer: peers.R mclust RICE, or peers.R WGCNA
# Prints "rate PAIRS WALL CPU DESCRIPTION", or "absent REASON".
arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]

report <- function(work, pairs, description) {
  took <- system.time(work())
  cat("rate", format(pairs, scientific = FALSE), took[["elapsed"]],
      took[["user.self"]] + took[["sys.self"]],
      paste0(packageVersion(peer), ", ", description, "\n"))
}

time_mclust <- function(path, pairs = 500, warm_up = 20) {
  suppressMessages(library(mclust))
  genes <- as.matrix(na.omit(read.delim(path, row.names = 1)))
  fit <- function(count) {
    for (i in seq_len(count)) {
      Mclust(t(genes[sample(nrow(genes), 2), ]), G = 1:5, modelNames = "VVV", verbose = FALSE)
    }
  }
  fit(warm_up)
  report(function() fit(pairs), pairs, "mixtures only (G = 1:5, VVV), complete rice genes")
}

time_wgcna <- function(genes = 1500, samples = 480) {
  values <- matrix(rnorm(genes * samples), samples)
  values[runif(length(values)) < 0.05] <- NA
  correlate <- function(x) WGCNA::cor(x, use = "pairwise.complete.obs", nThreads = 1)
  correlate(values[, 1:50])
  report(function() correlate(values), choose(genes, 2), "cor, random 1500x480, 5% missing")
}

set.seed(1)
if (!suppressMessages(requireNamespace(peer, quietly = TRUE))) {
  cat("absent install r-cran-", tolower(peer), "\n", sep = "")
} else if (peer == "mclust") {
  time_mclust(arguments[2])
} else {
  time_wgcna()
}
