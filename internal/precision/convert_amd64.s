//go:build !purego

#include "textflag.h"

// LOOP converts CX vectors, at least one, from BX to AX. A vector is so many bytes before and after.
#define LOOP(convert, vector, before, after) \
	PCALIGN $32           \
next:                     \
	convert (BX), vector  \
	VMOVUPS vector, (AX)  \
	ADDQ    $before, BX   \
	ADDQ    $after, AX    \
	DECQ    CX            \
	JNZ     next          \
	VZEROUPPER

TEXT ·narrow4(SB), NOSPLIT, $0-24
	MOVQ to+0(FP), AX
	MOVQ from+8(FP), BX
	MOVQ vectors+16(FP), CX
	LOOP(VCVTPD2PSY, X0, 32, 16)
	RET

TEXT ·narrow8(SB), NOSPLIT, $0-24
	MOVQ to+0(FP), AX
	MOVQ from+8(FP), BX
	MOVQ vectors+16(FP), CX
	LOOP(VCVTPD2PS, Y0, 64, 32)
	RET

TEXT ·widen4(SB), NOSPLIT, $0-24
	MOVQ to+0(FP), AX
	MOVQ from+8(FP), BX
	MOVQ vectors+16(FP), CX
	LOOP(VCVTPS2PD, Y0, 16, 32)
	RET

TEXT ·widen8(SB), NOSPLIT, $0-24
	MOVQ to+0(FP), AX
	MOVQ from+8(FP), BX
	MOVQ vectors+16(FP), CX
	LOOP(VCVTPS2PD, Z0, 32, 64)
	RET
