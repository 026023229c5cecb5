package report

import "github.com/lvqgpu/lvqgpu/engine/report/internal/figure"

const undefined = figure.Undefined

func decimals[F ~float64](v F, places int) string { return figure.Decimals(v, places) }
func percent[F ~float64](share F) string          { return figure.Percent(share) }
func rounded(v float64) string                    { return figure.Rounded(v) }

// short makes names fit an axis or a legend, and keeps them apart.
func short(names ...string) []string { return figure.Shorten(names, 28) }
