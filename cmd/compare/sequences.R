# Times segmentation and channels of weights against Ckmeans.1d.dp, and compares the errors.
# Ours is the whole command, which starts and reads a CSV file. Theirs is the call alone.
#
#   Rscript cmd/compare/sequences.R bin/condense
library(Ckmeans.1d.dp)
program <- commandArgs(trailingOnly = TRUE)[1]
file <- tempfile(fileext = ".csv")
k <- 10
set.seed(1)

# Prints how many times as fast as `theirs` the command is, by the best of three turns each.
compare <- function(name, table, theirs, arguments, key) {
  write.csv(format(table, digits = 17), file, row.names = FALSE, quote = FALSE)
  seconds <- c(Inf, Inf)
  for (turn in 1:3) {
    their_time <- system.time(result <- theirs())[["elapsed"]]
    our_time <- system.time(json <- system2(program, c(arguments, file, "-k", k, "--json"), stdout = TRUE))[["elapsed"]]
    seconds <- pmin(seconds, c(their_time, our_time))
  }
  error <- as.numeric(gsub(".*: |,", "", grep(sprintf('^  "%s"', key), json, value = TRUE)))
  cat(sprintf("%-28s R %6.3f s  ours %6.3f s  %5.1f times  our error / theirs - 1 = %.0e\n",
              name, seconds[1], seconds[2], seconds[1] / seconds[2], error / result$tot.withinss - 1))
}

n <- 20000
i <- seq_len(n)
shapes <- list(
  noise = rnorm(n), steps = rep(2 * rnorm(k), each = n / k) + rnorm(n), walk = cumsum(rnorm(n)),
  wave = sin(100 * i / n), "noisy trend" = i + 10 * rnorm(n), trend = i, "trend with one step back" = abs(i - 2)
)
for (name in names(shapes)) {
  y <- as.numeric(shapes[[name]])
  compare(name, data.frame(y), function() Cksegs.1d.dp(y, k), "segment --column y", "sse")
}

for (n in c(20000, 500000)) {
  x <- rnorm(n)
  weights <- cbind(a = runif(n), b = exp(x) * runif(n), c = rexp(n))
  compare(sprintf("3 channels, %d values", n), data.frame(x, weights), function() MultiChannel.WUC(x, weights, k),
          c("fit", "--column x", paste("--weights-column", colnames(weights))), "channels_sse")
}
