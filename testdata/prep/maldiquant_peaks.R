# Writes maldiquant_peaks.json: synthetic mass spectra, and how MALDIquant aligns them and picks their peaks.
# In this folder: Rscript maldiquant_peaks.R
library(MALDIquant)

set.seed(1)
mass <- seq(sqrt(3000), sqrt(4500), length.out = 1500)^2
places <- seq(3050, 4450, length.out = 24) + runif(24, -12, 12)
heights <- 300 * rlnorm(24, 0, 0.6)
spectra <- lapply(1:8, function(i) {
  at <- places * (1 + runif(1, -8e-4, 8e-4)) + runif(1, -0.5, 0.5)
  own <- heights * rlnorm(24, 0, 0.3)
  signal <- colSums(own * exp(-0.5 * (outer(at, mass, "-") / (at * 8e-4))^2))
  createMassSpectrum(mass, round(signal + 5 * runif(1500)))
})
aligned <- alignSpectra(spectra, halfWindowSize = 10, SNR = 5)
peaks <- filterPeaks(binPeaks(detectPeaks(aligned, halfWindowSize = 10, SNR = 5)), minFrequency = 0.5)
table <- intensityMatrix(peaks, aligned)

numbers <- function(v) paste0("[", paste(sprintf("%.7g", v), collapse = ","), "]")
rows <- function(list) paste0("[", paste(sapply(list, numbers), collapse = ","), "]")
on_axis <- function(s) round(approx(mass(s), intensity(s), mass, rule = 2)$y)
writeLines(sprintf('{"version":"%s","axis":%s,"rows":%s,"aligned":%s,"peaks":%s,"heights":%s}',
                   packageVersion("MALDIquant"), numbers(mass), rows(lapply(spectra, intensity)),
                   rows(lapply(aligned, on_axis)), numbers(attr(table, "mass")), rows(asplit(table, 1))),
           "maldiquant_peaks.json")
