\name{read_network}
\alias{read_network}
\alias{read_result}
\alias{network_digest}
\alias{genes}
\alias{edges}
\alias{edge_tests}
\alias{nodes}
\alias{neighbours}
\alias{modules}
\alias{eigengenes}
\alias{associations}
\alias{as_sparse}
\alias{as_igraph}
\alias{add_modules}
\title{Read a network and its tables}
\description{Each function reads what it needs from the files. None needs the program.}
\usage{
read_network(path)
edges(net)
edge_tests(net)
nodes(net)
neighbours(net, gene)
modules(net)
eigengenes(net)
associations(net)
read_result(net, name)
genes(net)
network_digest(net)
as_sparse(net)
as_igraph(net)
add_modules(net, experiment, key = "kincc")
}
\arguments{
\item{path}{A results folder or a network file.}
\item{net}{A network, or its path.}
\item{gene}{A gene's name or symbol.}
\item{name}{A table of the folder, such as \code{"modules/enrichment"}.}
\item{experiment}{A SummarizedExperiment.}
\item{key}{What the new columns' names start with.}
}
\value{
\describe{
\item{\code{edges}, \code{edge_tests}}{A row for each edge; the second has its tests against the
  annotations. A pair has several edges if it is linked in several clusters of samples.}
\item{\code{nodes}}{The genes that have an edge, with their degrees and any modules.}
\item{\code{neighbours}}{One gene's edges, strongest first. No others are loaded.}
\item{\code{modules}, \code{associations}}{The modules, and their tests against the annotations.}
\item{\code{eigengenes}}{A row for each sample or pool, and a column for each module.}
\item{\code{genes}}{The names of all genes, with an edge or not.}
\item{\code{network_digest}}{What \command{kincc info} prints: equal for equal networks.}
\item{\code{as_sparse}, \code{as_igraph}}{Each pair's strongest edge. The matrix holds r, and the
  graph's \code{weight} is its absolute value.}
\item{\code{add_modules}}{The experiment, with modules and memberships in its \code{rowData}, and
  eigengenes in its \code{colData}. What the network left out is \code{NA}.}
}
}
\examples{
\dontrun{
net <- read_network("results")
neighbours(net, "TP53")
}
}
