\name{network}
\alias{network}
\alias{network_plan}
\alias{similarity}
\alias{contrast}
\alias{propagate}
\alias{preserve}
\alias{run_kincc}
\title{Run kincc}
\description{
\code{network} goes from a matrix to a tested network with its modules, and \code{network_plan}
says what that would do and cost. \code{similarity} scores every pair of genes of the matrix as it
is. \code{contrast} finds the links that differ between groups of samples. \code{propagate} ranks
genes by closeness to known ones. \code{preserve} tests whether modules hold in other samples.
\code{run_kincc} runs any command.
}
\usage{
network(x, annotations = NULL, output = NULL, ...)
network_plan(x, annotations = NULL, ...)
similarity(x, output = NULL, ...)
contrast(x, annotations = NULL, output = NULL, ...)
propagate(net, seeds, output = NULL, ...)
preserve(net, x, annotations = NULL, output = NULL, ...)
run_kincc(.command, ...)
}
\arguments{
\item{x}{A path, or with genes in rows: a matrix, a sparse matrix, a data frame or a
  SummarizedExperiment. Of that, the assay \code{counts} is taken, or else the first;
  \code{layer} names another.}
\item{annotations}{A path, or a data frame with a row for each sample.}
\item{output}{The folder or file to write, where a second call resumes. Without it, results last
  until R ends.}
\item{net}{A network, or its path.}
\item{seeds}{Names or symbols of genes, or the path of a file of them.}
\item{.command}{Such as \code{"extract"}.}
\item{...}{The command's flags: \code{top_k = 20} is \code{--top-k 20}. A vector is joined by
  commas, and an argument may be repeated. Those without a name are passed as they are.}
}
\details{
The program is the one that the environment variable \env{KINCC} names, or else \command{kincc} on
the \env{PATH}. Its progress comes as messages, and its errors have the class \code{kincc_error}.
}
\value{
\code{network} and \code{similarity} give a network; see \code{\link{read_network}}.
\code{propagate} gives a data frame. \code{contrast} gives a list of the data frames \code{links}
and \code{genes}; \code{preserve} one of \code{modules}, \code{eigengenes} and
\code{associations}. \code{network_plan} and \code{run_kincc} give lines of text.
}
\examples{
\dontrun{
net <- network(counts, samples, "results", top_k = 20)
contrast(logs, samples, groups = c("treatment", "control", "heat"))$links
writeLines(run_kincc("network", "--help"))
}
}
