package matlab_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// element writes a tag, a body, and the padding after it.
func element(kind int, body any) []byte {
	content := Must(binary.Append(nil, binary.LittleEndian, body))
	tag := Must(binary.Append(nil, binary.LittleEndian, []int32{int32(kind), int32(len(content))}))
	return slices.Concat(tag, content, make([]byte, -len(content)&7))
}

// logicalSparse is a matrix with two columns, whose truth values are bytes under the tag of doubles.
func logicalSparse(rows int32) string {
	matrix := slices.Concat(element(6, []uint32{0x205, 3}), element(5, []int32{rows, 2}), element(1, []byte("X")),
		element(5, []int32{0, 2, 1}), element(5, []int32{0, 2, 3}), element(9, []byte{1, 1, 1}))
	return fmt.Sprintf("%-124s\x00\x01IM%s", "MATLAB 5.0 MAT-file", element(14, matrix))
}

func TestLogicalSparse(t *testing.T) {
	free := data.Options{Unlabelled: true}
	Same(t, "values", ValuesOf(Must(ReadText(logicalSparse(3), free))), "[[1 0] [0 1] [1 0]]")
	Expect(t, WriteFile(t, logicalSparse(1<<30)), free, "!sparse matrix|unpacks to more")
}

func FuzzMAT(f *testing.F) { Fuzz(f, "*.mat", logicalSparse(3)) }
