package settings

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// ReadCostMatrix is engine.ReadCostMatrix. The classes' names may head the columns, and then also the rows.
func ReadCostMatrix(path string) (string, error) {
	const mostBytes = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	contents, err := io.ReadAll(io.LimitReader(file, mostBytes))
	if err != nil {
		return "", err
	}
	text, err := costsIn(strings.TrimPrefix(string(contents), "\ufeff"))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func costsIn(text string) (string, error) {
	rows, mark, err := cellsOf(text)
	if err != nil {
		return "", err
	}
	truths, predictions, rows := takeNames(rows, mark)
	if len(rows) < 2 || len(predictions) != len(rows) {
		return "", errors.New("expected a square table of costs, with a row for each true class and a column for each " +
			"predicted one")
	}
	var mistakes []string
	for i, row := range rows {
		for j, cell := range row {
			cost, isNumber := decimal.Parse(cell, mark)
			right := truths[i] == predictions[j]
			switch {
			case right && (cell == "" || isNumber && cost == 0):
			case right:
				return "", fmt.Errorf("row %s: a right answer must cost 0, not %s", phrase.Quote(truths[i]), phrase.Quote(cell))
			case !isNumber || !costPairs.takes(cost):
				return "", fmt.Errorf("row %s, column %s: expected %s, got %s",
					phrase.Quote(truths[i]), phrase.Quote(predictions[j]), costPairs.number, phrase.Quote(cell))
			default:
				mistakes = append(mistakes, Mistake(truths[i], predictions[j], cost))
			}
		}
	}
	return strings.Join(mistakes, "+"), nil
}

// cellsOf gives rows of equal length, and their decimal mark.
func cellsOf(text string) (rows [][]string, mark byte, err error) {
	reader, mark := csv.NewReader(strings.NewReader(text)), '.'
	separators := []rune("\t;, ")
	if i := slices.IndexFunc(separators, func(r rune) bool { return strings.ContainsRune(text, r) }); i >= 0 {
		reader.Comma = separators[i]
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'
	if reader.Comma == ';' && !strings.Contains(text, ".") {
		mark = ','
	}
	rows, err = reader.ReadAll()
	for _, row := range rows {
		for j, cell := range row {
			row[j] = strings.TrimSpace(cell)
		}
	}
	return rows, mark, err
}

// takeNames parts a table into the classes of its rows and columns, and its costs.
func takeNames(rows [][]string, mark byte) (truths, predictions []string, costs [][]string) {
	if len(rows) == 0 {
		return nil, nil, nil
	}
	if len(rows) == len(rows[0])+1 {
		return rows[0], rows[0], rows[1:]
	}
	if _, bare := decimal.Parse(rows[0][0], mark); bare {
		for class := range rows[0] {
			predictions = append(predictions, byPosition(class))
		}
		return predictions, predictions, rows
	}
	for _, row := range rows[1:] {
		truths, costs = append(truths, row[0]), append(costs, row[1:])
	}
	return truths, rows[0][1:], costs
}
