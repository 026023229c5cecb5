package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// area is a block of merged cells, by row numbers and by the indices of columns. Its value is in the first.
type area struct{ top, bottom, left, right int }

// sheetXML gives the part of a workbook that holds a sheet, or nil.
func sheetXML(book *excelize.File, sheet string) []byte {
	part := func(name string) []byte {
		stored, _ := book.Pkg.Load(name)
		content, _ := stored.([]byte)
		return content
	}
	var relations struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	_ = xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &relations) // the sheet has been found through these
	for _, s := range book.WorkBook.Sheets.Sheet {
		for _, r := range relations.All {
			if s.Name == sheet && r.ID == s.ID {
				return part("xl/" + strings.TrimPrefix(strings.TrimPrefix(r.Target, "/"), "xl/"))
			}
		}
	}
	return nil
}

// mergedAreas reads the list that follows a sheet's cells. GetMergeCells would parse and hold all of those.
func mergedAreas(content []byte) []area {
	end := bytes.LastIndex(content, []byte("sheetData>"))
	decoder := xml.NewDecoder(bytes.NewReader(content[max(end, 0):]))
	var areas []area
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return areas
		}
		start, _ := token.(xml.StartElement)
		for _, attribute := range start.Attr {
			if start.Name.Local != "mergeCell" || attribute.Name.Local != "ref" {
				continue
			}
			first, last, _ := strings.Cut(attribute.Value, ":")
			left, top, errFirst := excelize.CellNameToCoordinates(first)
			right, bottom, errLast := excelize.CellNameToCoordinates(last)
			if errFirst == nil && errLast == nil {
				areas = append(areas, area{top, bottom, left - 1, right - 1})
			}
		}
	}
}

// fillMerged gives a merged cell's value to each of its rows. It goes to each of its columns too where a row has
// several such cells after its first column, as classes above their samples are. Others are titles.
func fillMerged(rows []table.Record, areas []area) error {
	if len(rows) == 0 {
		return nil
	}
	width := len(rows[0].Cells)
	wideInRow := map[int]int{}
	for _, a := range areas {
		if a.right > a.left && a.left > 0 {
			wideInRow[a.top]++
		} else if a.right > a.left {
			wideInRow[a.top] = -len(areas)
		}
	}
	cellsLeft := width * len(rows)
	for _, a := range areas {
		first, found := findRow(rows, a.top)
		if !found || a.left >= width || a.right > a.left && wideInRow[a.top] < 2 {
			continue
		}
		value := rows[first].Cells[a.left]
		for i := first; i < len(rows) && rows[i].Line <= a.bottom; i++ {
			for j := a.left; j <= min(a.right, width-1); j++ {
				rows[i].Cells[j] = value
				cellsLeft--
			}
		}
		if cellsLeft < 0 {
			return errors.New("the sheet is damaged: its merged cells overlap")
		}
	}
	return nil
}
