# A bigram model in R, which answers with a score per symbol.
#
#   spice play 1 --model "cmd:Rscript examples/bigram.R"

numbers <- function(line) as.integer(strsplit(line, " ", fixed = TRUE)[[1]])

# The alphabet size stands for the start before a sequence, and for the end after it.
mark <- as.integer(Sys.getenv("SPICE_ALPHABET_SIZE"))
lines <- readLines(Sys.getenv("SPICE_TRAIN"))[-1]
text <- c(mark, unlist(lapply(lines, function(line) c(numbers(line)[-1], mark))))
following <- split(text[-1], factor(text[-length(text)], levels = 0:mark))

input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  last <- tail(c(mark, numbers(line)[-1]), 1)
  counts <- tabulate(following[[last + 1]] + 1, nbins = mark + 1)
  cat("scores", counts, "\n")
  flush(stdout())
}
