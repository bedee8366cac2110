# Reading the program's tables.

# Names stay text, also where they look like numbers or are spelt NA.
name_heading <- paste0(
  "^((gene|symbol)(_[12])?|symbols|name|source|target|sample|cell|hubs|hub_symbols|label",
  "|annotation|feature|set|description)$"
)

read_table <- function(path) {
  table <- utils::read.delim(
    path,
    colClasses = "character", na.strings = character(), check.names = FALSE, encoding = "UTF-8"
  )
  is_name <- grepl(name_heading, names(table), ignore.case = TRUE) |
    names(table) == "genes" & "set" %in% names(table) # elsewhere it is their number
  table[] <- Map(function(column, is_name) {
    if (!is_name) column <- utils::type.convert(column, as.is = TRUE, na.strings = c("NA", ""))
    if (!is_name && is.character(column) && all(column %in% c("true", "false", NA))) {
      column <- as.logical(column)
    }
    # kincc's apostrophe, which keeps a spreadsheet from running a name.
    if (is.character(column)) sub("^'([=+@-])", "\\1", column) else column
  }, table, is_name)
  table
}

widen_eigengenes <- function(table) {
  wide <- data.frame(row.names = unique(table$sample))
  for (rows in split(table, table$module)) {
    wide[[paste0("module_", rows$module[1])]] <- rows$eigengene[match(rownames(wide), rows$sample)]
  }
  wide
}

table_path <- function(net, name) {
  file.path(as_network(net)$path, paste0(name, ".tsv"))
}

read_result <- function(net, name) {
  if (!file.exists(table_path(net, name))) {
    fail(
      as_network(net)$path, " has no ", name, ".tsv; only a folder from network() has tables, ",
      "and only those of the steps that ran: associations need annotations"
    )
  }
  read_table(table_path(net, name))
}

modules <- function(net) {
  read_result(net, "modules/modules")
}

eigengenes <- function(net) {
  widen_eigengenes(read_result(net, "modules/eigengenes"))
}

associations <- function(net) {
  read_result(net, "modules/associations")
}
