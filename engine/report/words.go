package report

import "github.com/lvqgpu/lvqgpu/engine/report/internal/figure"

const undefined = figure.Undefined

func decimals[F ~float64](v F, places int) string { return figure.Decimals(v, places) }
func percent[F ~float64](share F) string          { return figure.Percent(share) }
func rounded(v float64) string                    { return figure.Rounded(v) }

func short(names ...string) []string { return figure.ShortNames(names) }

func heightOfRows(rows int, each float64) float64 { return figure.HeightOfRows(rows, each) }
