package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// printable keeps users' text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return '?'
		}
		return r
	}, text)
}

// notice prints a line that is no part of the result.
func notice(stderr io.Writer, text string) { _, _ = fmt.Fprintln(stderr, "lvqgpu:", printable(text)) }

// say prints a line of the result.
func say(c *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintln(c.OutOrStdout(), printable(fmt.Sprintf(format, args...)))
}

// printTable prints rows in aligned columns.
func printTable(c *cobra.Command, rows [][]string) {
	table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(printable(cell), "\n", " ")
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
}

func printJSON(c *cobra.Command, v any) error {
	encoder := json.NewEncoder(c.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// figure formats a number that may be undefined.
func figure[F ~float64](format string, v F) string {
	if math.IsNaN(float64(v)) {
		return "-"
	}
	return fmt.Sprintf(format, v)
}

func percent[F ~float64](share F) string { return figure("%.1f%%", 100*share) }

// progressBar gives a callback that draws a bar, or nil if standard error is no terminal.
func progressBar(stderr io.Writer) func(done, total int64) {
	if file, ok := stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	var bar *progressbar.ProgressBar
	return func(done, total int64) {
		if bar == nil || bar.IsFinished() || bar.GetMax64() != total {
			bar = progressbar.NewOptions64(total,
				progressbar.OptionSetWriter(stderr), progressbar.OptionSetDescription("training"),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set64(done)
	}
}

// withSD formats a mean, and its standard deviation where it has one.
func withSD(format string, factor float64, s metrics.Spread) string {
	if math.IsNaN(s.SD) {
		return figure(format, factor*s.Mean)
	}
	return fmt.Sprintf(format+" ± "+format, factor*s.Mean, factor*s.SD)
}

// withInterval formats a figure, and after it any interval, as a cell of a table.
func withInterval[F ~float64](format string, factor float64, v F, in metrics.Interval) string {
	text := figure(format, factor*float64(v))
	if !in.Defined() {
		return text
	}
	return text + fmt.Sprintf(" ("+format+"–"+format+")", factor*in.Low, factor*in.High)
}

// intervalWords follows a figure in a sentence.
func intervalWords(format func(float64) string, in metrics.Interval) string {
	if !in.Defined() {
		return ""
	}
	return fmt.Sprintf(", 95%% interval %s to %s", format(in.Low), format(in.High))
}
