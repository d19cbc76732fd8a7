# Fits the N doubles that end a .npy file, and prints the levels and time as JSON.
#
#   Rscript ckmeans.R FILE N K
library(Ckmeans.1d.dp)

args <- commandArgs(trailingOnly = TRUE)
n <- as.numeric(args[2])
input <- file(args[1], "rb")
header <- readBin(input, "raw", file.size(args[1]) - 8 * n)
x <- readBin(input, "double", n)
close(input)

start <- Sys.time()
levels <- Ckmeans.1d.dp(x, as.integer(args[3]))$centers
seconds <- as.numeric(Sys.time() - start, units = "secs")
levels <- paste(sprintf("%.17g", levels[is.finite(levels)]), collapse = ", ")
cat(sprintf('{"seconds": %.9f, "levels": [%s]}\n', seconds, levels))
