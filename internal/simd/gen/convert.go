package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

func (t *target) conversion() {
	t.routine(abi.Convert, "convert")
	to, from, left := reg.RAX, reg.RBX, reg.RCX
	build.MOVQ(field[abi.Conversion](reg.RDI, "To"), to)
	build.MOVQ(field[abi.Conversion](reg.RDI, "From"), from)
	build.MOVQ(field[abi.Conversion](reg.RDI, "Vectors"), left)
	written, read := t.width, t.width/2
	instruction := "VCVTPS2PD"
	if t.size == 4 {
		written, read, instruction = read, written, map[bool]string{false: "VCVTPD2PSY", true: "VCVTPD2PS"}[t.avx512]
	}
	build.Label("next")
	t.emit(instruction, at(from, 0), narrow(0, written))
	t.emit("VMOVUP@", narrow(0, written), at(to, 0))
	build.ADDQ(imm(read), from)
	build.ADDQ(imm(written), to)
	build.DECQ(left)
	build.JNZ(label("next"))
	build.VZEROUPPER()
	build.RET()
}
