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

void startCopy(void* to, const void* from, int bytes), commitCopies(), awaitCopyGroups(int pending);
inline void copyAsync(void* to, const void* from, int bytes) {
  // The sanitizers see these accesses, but not those of device.cc.
  struct alignas(16) Sixteen { char bytes[16]; };
  *(Sixteen*)to = *(const Sixteen*)from;
  startCopy(to, from, bytes);
}
template <int PENDING>
void awaitCopies() { awaitCopyGroups(PENDING); }
void tensorProduct(float (&d)[4], float a0, float a1, float a2, float a3, float b0, float b1);

extern "C" {
double sqrt(double) noexcept, log(double) noexcept, exp(double) noexcept, expm1(double) noexcept;
double fma(double, double, double) noexcept;
}
inline float sqrt(float x) { return __builtin_sqrtf(x); }
inline float log(float x) { return __builtin_logf(x); }
inline float exp(float x) { return __builtin_expf(x); }
inline float expm1(float x) { return __builtin_expm1f(x); }
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
