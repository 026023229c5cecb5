//go:build !purego

#include "textflag.h"

// func call(routine uintptr, argument unsafe.Pointer)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD routine+0(FP), R1
	MOVD argument+8(FP), R0
	JMP  (R1)
