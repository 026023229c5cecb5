# Writes maldiquant.json, the SNIP values that engine/prep must reproduce.
# In this folder: Rscript maldiquant_values.R
library(MALDIquant)

set.seed(1)
mass <- seq(1000, 9000, length.out = 230)
peak <- function(at, height) height * exp(-((mass - at) / 90)^2)
x <- round(60 * exp(-mass / 3000) + peak(1100, 30) + peak(4000, 80) + peak(4300, 50) + 3 * runif(230), 3)
spectrum <- createMassSpectrum(mass, x)

numbers <- function(v) paste0("[", paste(sprintf("%.17g", v), collapse = ","), "]")
snip <- function(spec, ...) {
  sprintf('"%s":%s', spec, numbers(intensity(removeBaseline(spectrum, method = "SNIP", ...))))
}
cases <- c(snip("snip"), sapply(c(1, 12, 114, 500), function(k) snip(paste0("snip:", k), iterations = k)))
writeLines(sprintf('{"version":"%s","rows":[%s],"first_row":{%s}}',
                   packageVersion("MALDIquant"), numbers(x), paste(cases, collapse = ",")), "maldiquant.json")
