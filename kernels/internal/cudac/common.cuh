// What every module shares. Before this come T, the precision; Index, which can address any one
// matrix; Count, the same without a sign; and BATCH. Padding at the end of a matrix's rows may hold
// anything, NaN too.

typedef long long i64;
typedef unsigned long long u64;
#define DEVICE static __device__ __forceinline__

// V values make the 16 bytes that one access can move.
constexpr int V = 16 / sizeof(T);
constexpr int WARP = 32;

template <int N> struct alignas(N * sizeof(T)) Pack { T at[N]; };
template <int N> DEVICE Pack<N> load(const T* from) { return *(const Pack<N>*)from; }

template <int N>
DEVICE void store(T* to, const Pack<N>& values) {
#ifdef __CUDA_ARCH__
  // Left to itself, NVRTC stores most packs one value at a time.
  if constexpr (N == 4) {
    const float a = values.at[0], b = values.at[1], c = values.at[2], d = values.at[3];
    if (__isShared(to)) {
      const unsigned place = __cvta_generic_to_shared(to);
      asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(place), "f"(a), "f"(b), "f"(c), "f"(d) : "memory");
    } else {
      const u64 place = __cvta_generic_to_global(to);
      asm volatile("st.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(place), "f"(a), "f"(b), "f"(c), "f"(d) : "memory");
    }
    return;
  }
#endif
  *(Pack<N>*)to = values;
}

extern __shared__ Pack<V> sharedMemory[];
DEVICE T* onChip() { return (T*)sharedMemory; }

// threadNumber hides threadIdx.x from the optimiser, which would else compute every address of a
// resident step ahead of the loop, and run out of registers.
DEVICE int threadNumber() {
  unsigned number = threadIdx.x;
#ifdef __CUDA_ARCH__
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
#endif
  return number & 1023;
}

DEVICE Index lesser(Index a, Index b) { return a < b ? a : b; }

// Both keep a NaN.
template <class S> DEVICE S maximum(S a, S b) { return a > b || a != a ? a : b; }
template <class S> DEVICE S minimum(S a, S b) { return a < b || a != a ? a : b; }
#if __CUDA_ARCH__ >= 800
DEVICE float maximum(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
DEVICE float minimum(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif

DEVICE T square(T a) { return a * a; }

// fold sums, or takes the least of, each value over the threads whose numbers differ only in the bits
// from LOW up to HIGH, in a fixed order. The thread with those bits clear gets the results. The whole
// block calls it; if HIGH is within a warp, whole warps may.
template <int THREADS, int LOW, int HIGH, bool LEAST, class S, int N>
DEVICE void fold(S (&values)[N]) {
#pragma unroll
  for (int distance = LOW; distance < HIGH && distance < WARP; distance *= 2) {
#pragma unroll
    for (int i = 0; i < N; i++) {
      const S other = __shfl_xor_sync(0xffffffffu, values[i], distance);
      values[i] = LEAST ? minimum(values[i], other) : values[i] + other;
    }
  }
  constexpr int STEP = LOW > WARP ? LOW : WARP;
  if constexpr (HIGH > STEP) {
    constexpr int SLOTS = THREADS / STEP * LOW;
    const int thread = threadNumber();
    T* const slot = onChip() + thread / STEP * LOW + thread % LOW;
    if (thread % STEP < LOW) {
#pragma unroll
      for (int i = 0; i < N; i++) slot[i * SLOTS] = values[i];
    }
    __syncthreads();
    if (thread % HIGH < LOW) {
#pragma unroll 4
      for (int next = 1; next < HIGH / STEP; next++) {
#pragma unroll
        for (int i = 0; i < N; i++) {
          const S other = slot[i * SLOTS + next * LOW];
          values[i] = LEAST ? minimum(values[i], other) : values[i] + other;
        }
      }
    }
    __syncthreads();
  }
}

template <int THREADS, int SIZE>
DEVICE void copyMatrix(T* to, const T* from) {
#pragma unroll 1
  for (int i = threadNumber() * V; i < SIZE; i += THREADS * V) store(to + i, load<V>(from + i));
}

// Row r of dst is the row of src that rows[r] names.
template <int THREADS, int PARTS, int W, Index ROWS, Index COLS, Index DST_ROW, Index SRC_ROWS, Index SRC_ROW>
DEVICE void pickRows(int part, T* dst, const T* src, const T* rows) {
  constexpr Index PACKS = (COLS + W - 1) / W;
#pragma unroll 1
  for (Index i = part * THREADS + threadNumber(); i < ROWS * PACKS; i += PARTS * THREADS) {
    const Index row = i / PACKS, col = i % PACKS * W;
    const T named = rows[row];
    const Index source = named >= SRC_ROWS ? SRC_ROWS - 1 : named > 0 ? Index(named) : 0;
    store(dst + row * DST_ROW + col, load<W>(src + source * SRC_ROW + col));
  }
}

// Row r of dst is the sum of the rows of src that sources lists from starts[r] to starts[r + 1].
template <int THREADS, int PARTS, int W, Index ROWS, Index COLS, Index DST_ROW, Index SRC_ROW>
DEVICE void sumRows(int part, T* dst, const T* src, const int* starts, const int* sources) {
  constexpr Index PACKS = (COLS + W - 1) / W;
#pragma unroll 1
  for (Index i = part * THREADS + threadNumber(); i < ROWS * PACKS; i += PARTS * THREADS) {
    const Index row = i / PACKS, col = i % PACKS * W;
    Pack<W> sum = {};
#pragma unroll 1
    for (int s = starts[row]; s < starts[row + 1]; s++) {
      const Pack<W> term = load<W>(src + sources[s] * SRC_ROW + col);
#pragma unroll
      for (int e = 0; e < W; e++) sum.at[e] += term.at[e];
    }
    store(dst + row * DST_ROW + col, sum);
  }
}
