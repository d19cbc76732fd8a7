# Fits each row of the doubles that end a .npy file, and prints the levels and time as JSON.
#
#   Rscript ckmeans.R FILE ROWS N K
library(Ckmeans.1d.dp)

args <- commandArgs(trailingOnly = TRUE)
rows <- as.numeric(args[2])
n <- as.numeric(args[3])
k <- as.integer(args[4])
input <- file(args[1], "rb")
header <- readBin(input, "raw", file.size(args[1]) - 8 * rows * n)
values <- lapply(seq_len(rows), function(row) readBin(input, "double", n))
close(input)

warm_up <- Ckmeans.1d.dp(c(1, 2, 4), 2)
start <- Sys.time()
levels <- lapply(values, function(x) Ckmeans.1d.dp(x, k)$centers)
seconds <- as.numeric(Sys.time() - start, units = "secs")
as_json <- function(row) sprintf("[%s]", paste(sprintf("%.17g", row[is.finite(row)]), collapse = ", "))
cat(sprintf('{"seconds": %.9f, "levels": [%s]}\n', seconds, paste(sapply(levels, as_json), collapse = ", ")))
