//go:build !purego

#include "textflag.h"

// func call(routine uintptr, argument unsafe.Pointer)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ routine+0(FP), AX
	MOVQ argument+8(FP), DI
	JMP  AX
