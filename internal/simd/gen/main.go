// Command gen writes the assembly of packages simd and precision, a file at a time.
//
// Each routine is described once, in the instructions of the interface machine. The types x86 and neon
// spell those in their assembly languages. The routines pass control to each other with their values in
// registers, so registers are chosen by hand, and no routine has a frame.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

func main() {
	flags := flag.NewFlagSet("gen", flag.ExitOnError) // avo has filled the default one
	isa := flags.String("isa", "avx2", "avx2, avx512 or neon")
	bits := flags.Int("bits", 32, "32 or 64")
	conversions := flags.Bool("conversions", false, "write package precision's routines, and not package simd's")
	out := flags.String("out", "", "the file to write")
	_ = flags.Parse(os.Args[1:]) // exits on an error

	t, err := newTarget(*isa, *bits)
	if err != nil {
		log.Fatal(err)
	}
	if *conversions {
		t.conversions()
	} else {
		t.chain()
		t.products()
		t.tables(fmt.Sprintf("%sFloat%d", *isa, *bits), t.table[:])
	}
	text, err := t.text()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*out, text, 0o666); err != nil {
		log.Fatal(err)
	}
}

// target is the file being written. Its methods are the descriptions of the routines.
type target struct {
	machine
	*format
	table [abi.TableSize]string
}

func newTarget(isa string, bits int) (*target, error) {
	if bits != 32 && bits != 64 {
		return nil, fmt.Errorf("-bits is %d, and must be 32 or 64", bits)
	}
	f := &format{size: bits / 8}
	switch isa {
	case abi.AVX2.Name:
		f.Set, f.vectors, f.unroll = abi.AVX2, 16, 2
		return &target{machine: newX86(f), format: f}, nil
	case abi.AVX512.Name:
		f.Set, f.vectors, f.unroll = abi.AVX512, 32, 1
		return &target{machine: newX86(f), format: f}, nil
	case abi.NEON.Name:
		f.Set, f.vectors, f.unroll = abi.NEON, int(loadedA), 1
		return &target{machine: &neon{format: f}, format: f}, nil
	}
	return nil, fmt.Errorf("-isa is %q, and must be avx2, avx512 or neon", isa)
}

// routine starts a file-local routine, and enters it in the table.
func (t *target) routine(number int, name string, args ...any) {
	t.table[number] = fmt.Sprintf(name, args...) + "<>"
	t.beginRoutine(t.table[number])
}
