# Finding and running the program.

fail <- function(...) {
  stop(errorCondition(paste0(...), class = "kincc_error"))
}

find_program <- function() {
  name <- if (nzchar(Sys.getenv("KINCC"))) path.expand(Sys.getenv("KINCC")) else "kincc"
  version <- utils::packageVersion("kincc")
  # Not Sys.which(), which starts a shell.
  folders <- strsplit(Sys.getenv("PATH"), ":", fixed = TRUE)[[1]]
  places <- if (grepl("/", name, fixed = TRUE)) name else file.path(folders, name)
  program <- places[file.access(places, 1) == 0 & !dir.exists(places)][1]
  if (is.na(program)) {
    fail(
      "the program ", name, " was not found; install kincc ", version,
      ", and put it on the PATH or name it in the environment variable KINCC"
    )
  }
  answer <- processx::run(program, "--version", error_on_status = FALSE)
  series <- paste0("kincc ", version[, 1:2], ".")
  if (!startsWith(answer$stdout, series)) {
    fail(
      "this package needs ", series, "x, but ", program, " --version says '",
      trimws(paste(answer$stdout, answer$stderr)),
      "'; name another in the environment variable KINCC"
    )
  }
  program
}

# The fewest of 15 or 17 digits that read back as the same numbers.
exact_text <- function(numbers) {
  text <- sprintf("%.15g", numbers)
  inexact <- which(is.finite(numbers))
  inexact <- inexact[as.numeric(text[inexact]) != numbers[inexact]]
  replace(text, inexact, sprintf("%.17g", numbers[inexact]))
}

as_word <- function(name, value) {
  text <- if (is.numeric(value)) exact_text(value) else as.character(value)
  if (is.logical(value)) text <- tolower(text)
  text <- paste(ifelse(startsWith(text, "~/"), path.expand(text), text), collapse = ",")
  if (nzchar(name)) paste0("--", chartr("_.", "--", name), "=", text) else text
}

# Shows the log as it comes, up to an error, whose text it returns.
relay <- function(child) {
  prefix <- "kincc: error: "
  error <- character()
  while (child$is_incomplete_error()) {
    child$poll_io(200)
    for (line in child$read_error_lines()) {
      if (length(error) || startsWith(line, prefix)) error <- c(error, line) else message(line)
    }
  }
  child$wait()
  sub(prefix, "", paste(error, collapse = "\n"), fixed = TRUE)
}

# The program saves its journal at SIGTERM. A second interrupt kills it.
stop_child <- function(child) {
  on.exit(child$kill())
  if (child$is_alive()) {
    child$signal(15L)
    child$read_all_error()
    child$wait()
  }
}

run_words <- function(command, options) {
  options <- Filter(Negate(is.null), options)
  flags <- if (is.null(names(options))) character(length(options)) else names(options)
  words <- c(command, unlist(Map(as_word, flags, options), use.names = FALSE))
  output <- tempfile()
  on.exit(unlink(output))
  child <- processx::process$new(
    find_program(), words,
    stdout = output, stderr = "|", encoding = "UTF-8"
  )
  on.exit(stop_child(child), add = TRUE, after = FALSE)
  error <- relay(child)
  status <- child$get_exit_status()
  text <- readLines(output, encoding = "UTF-8", warn = FALSE)
  if (status < 0) fail("kincc ", command, " was killed by signal ", -status)
  if (status > 0 && nzchar(error)) fail(error)
  if (status > 0) {
    fail("kincc ", command, " ended with status ", status, paste(c("", text), collapse = "\n"))
  }
  text
}

run_kincc <- function(.command, ...) {
  run_words(.command, list(...))
}
