# Rscript run.R FOLDER DRAWS VARIABLE...: one chain of FOLDER/model.bug on FOLDER/arms.csv, into FOLDER/draws.csv.
# Prints the CPU seconds of compiling and warming up, and of sampling.
suppressMessages(library(rjags))
load.module("glm", quiet = TRUE)
arguments <- commandArgs(TRUE)
setwd(arguments[1])
arms <- read.csv("arms.csv")
wide <- function(column) unname(tapply(arms[[column]], arms[c("k", "j")], sum))
size <- max(arms$t)
data <- list(
  K = max(arms$k), T = size, arms = tabulate(arms$k), r = wide("r"), n = wide("n"), t = wide("t"),
  root = t(chol(0.5 + diag(0.5, max(arms$j)))), zero = rep(0, size), identity = diag(size)
)
cpu <- function() sum(proc.time()[1:2])
start <- cpu()
seed <- list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 1)
if (any(grepl("tau ~", readLines("model.bug")))) seed$tau <- 0.3
if (any(grepl("precision ~ d(gamma|lnorm)", readLines("model.bug")))) seed$precision <- 10
model <- suppressWarnings(jags.model("model.bug", data, seed, n.adapt = 250, quiet = TRUE))
update(model, 250, progress.bar = "none")
warm <- cpu()
draws <- coda.samples(model, arguments[-(1:2)], as.integer(arguments[2]), progress.bar = "none")
cat(warm - start, cpu() - warm)
write.csv(as.matrix(draws), "draws.csv", row.names = FALSE)
