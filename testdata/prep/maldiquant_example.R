# Compares align and peaks with MALDIquant, on the 16 serum spectra that come with it (Fiedler et al. 2009).
# With lvqgpu on the path: Rscript maldiquant_example.R
suppressMessages(library(MALDIquant))
data(fiedler2009subset)
axis <- mass(fiedler2009subset[[1]])
rows_of <- function(spectra) t(sapply(spectra, function(s) approx(mass(s), intensity(s), axis, rule = 2)$y))

smooth <- smoothIntensity(transformIntensity(fiedler2009subset, "sqrt"), "SavitzkyGolay", halfWindowSize = 10)
bare <- calibrateIntensity(removeBaseline(smooth, "SNIP", iterations = 100), "TIC")
aligned <- alignSpectra(bare)
table <- intensityMatrix(filterPeaks(binPeaks(detectPeaks(aligned)), minFrequency = 0.25), aligned)

raw <- tempfile(fileext = ".csv")
write.csv(setNames(data.frame(1:16, rows_of(fiedler2009subset)), c("id", axis)), raw, row.names = FALSE)
after <- function(steps) {
  steps <- paste0("sqrt+savgol:21:3+snip+area+", steps)
  lines <- system2("lvqgpu", c("convert", raw, "--preprocess", steps), stdout = TRUE)
  cells <- do.call(rbind, strsplit(lines, ","))[, -1]
  list(axis = as.numeric(cells[1, ]), rows = matrix(as.numeric(cells[-1, ]), 16))
}
least_correlation <- function(rows) min(diag(cor(t(rows), t(rows_of(aligned)))))
cat("least correlation with MALDIquant's aligned spectrum:", least_correlation(rows_of(bare)), "without align,",
    least_correlation(after("align")$rows), "with it\n")

ours <- after("align+peaks:2:20:0.25")
ppm <- 1e6 * abs(outer(ours$axis, attr(table, "mass"), "/") - 1)
found <- apply(ppm, 2, min) < 1000
cat(sum(found), "of MALDIquant's", ncol(table), "peaks are among our", length(ours$axis), "within 1000 ppm; median",
    median(apply(ppm, 2, min)), "ppm; their heights correlate by",
    cor(c(table[, found]), c(ours$rows[, apply(ppm, 2, which.min)[found]])), "\n")
