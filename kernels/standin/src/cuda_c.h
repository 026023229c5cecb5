// The part of CUDA C that the kernels use, for a C++ compiler. device.cc defines what is declared.
#pragma once

#define __global__
#define __device__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

struct dim3 { unsigned x; };
extern dim3 threadIdx, blockIdx;

void blockBarrier(int line);
double warpExchange(double value, int laneMask, int line);
#define __syncthreads() blockBarrier(__LINE__)
template <class S>
S __shfl_xor_sync(unsigned, S value, int laneMask, int line = __builtin_LINE()) { return warpExchange(value, laneMask, line); }

extern "C" {
double sqrt(double) noexcept, log(double) noexcept, exp(double) noexcept, expm1(double) noexcept;
double fma(double, double, double) noexcept;
}
inline float sqrt(float x) { return __builtin_sqrtf(x); }
inline float log(float x) { return __builtin_logf(x); }
inline float exp(float x) { return __builtin_expf(x); }
inline float expm1(float x) { return __builtin_expm1f(x); }
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
