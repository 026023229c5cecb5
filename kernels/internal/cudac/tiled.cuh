// Large products, by way of tiles in shared memory. The names are those of product.cuh.

// A warp works on squares of SIDE × SIDE results, and a block takes SIDE terms of its sums at a time.
constexpr int SIDE = 32;
// Four neighbours are read from a tile together.
struct alignas(16) Quad { T at[4]; };

// A compiler for a host gets these four from whatever stands in for the GPU.
#ifdef __CUDA_ARCH__
// copyAsync starts to fill 16 bytes of shared memory: that many bytes from global memory, then zeros.
DEVICE void copyAsync(T* to, const T* from, int bytes) {
#if __CUDA_ARCH__ >= 800
  const unsigned place = __cvta_generic_to_shared(to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(place), "l"(from), "r"(bytes) : "memory");
#else
  Pack<V> values = load<V>(from);
#pragma unroll
  for (int e = 0; e < V; e++) values.at[e] = e * int(sizeof(T)) < bytes ? values.at[e] : T(0);
  store(to, values);
#endif
}

// commitCopies makes a group of the thread's copies since the last.
DEVICE void commitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// awaitCopies waits for all the thread's groups but the latest PENDING.
template <int PENDING>
DEVICE void awaitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

// tensorProduct is D += A·B for 16 × 8 × 8, on the upper 11 bits of the operands. Lane 4g + t holds
// A(g, t), A(g + 8, t), A(g, t + 4), A(g + 8, t + 4); B(t, g), B(t + 4, g); and D(g, 2t), D(g, 2t + 1),
// D(g + 8, 2t), D(g + 8, 2t + 1).
DEVICE void tensorProduct(float (&d)[4], float a0, float a1, float a2, float a3, float b0, float b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(__float_as_uint(a0)), "r"(__float_as_uint(a1)), "r"(__float_as_uint(a2)), "r"(__float_as_uint(a3)),
        "r"(__float_as_uint(b0)), "r"(__float_as_uint(b1)));
#endif
}
#endif

// Patch is four rows of an operand by four terms.
struct Patch { T at[4][4]; };

// Panel brings ROWS rows of one operand to a tile, where they lie as they do in memory. The rows are
// those of a stack of runs, RUN apart, with LENGTH rows each.
template <int THREADS, int ROWS, Index LENGTH, Index ROW, Index TERM, i64 RUN>
struct Panel {
  static constexpr bool ALONG_K = TERM == 1;
  // A pack of rows must not reach into the next run.
  static constexpr Index SPAN = ALONG_K ? LENGTH : (LENGTH + V - 1) / V * V;
  // A line is what is contiguous in the tile: a row, or a term.
  static constexpr int SIZE = ROWS * SIDE, LINE = ALONG_K ? SIDE : ROWS, LOADS = SIZE / V / THREADS;
  const T* next;
  // from is where the row of each of the thread's packs begins, after next.
  Index from[LOADS];

  // A thread's packs are at one offset, in lines that are APART apart.
  static constexpr unsigned PACKS = LINE / V, APART = THREADS / PACKS;
  DEVICE unsigned lineOf(int i) { return threadIdx.x / PACKS % APART + i * APART; }
  DEVICE unsigned offset() { return threadIdx.x % PACKS * V; }
  // The quads of each four lines are permuted in their own way, which keeps a warp's reads on separate banks.
  DEVICE unsigned place(unsigned line, unsigned offset) { return line * LINE + (offset ^ (line & 28)); }

  // Rows beyond the stack read the tile's first, and their results are dropped.
  __device__ __forceinline__ Panel(const T* base, Index firstRow, Index firstTerm, int runs)
      : next(base + (RUN ? firstRow / SPAN * RUN : 0) + firstTerm * TERM) {
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
      const Index wanted = firstRow + (ALONG_K ? lineOf(i) : offset());
      const Index row = wanted < runs * SPAN ? wanted : firstRow;
      from[i] = RUN ? (row / SPAN - firstRow / SPAN) * Index(RUN) + row % SPAN * ROW : row * ROW;
    }
  }

  // fetch starts to copy the next SIDE terms, of which only the first COUNT exist.
  template <int COUNT>
  __device__ __forceinline__ void fetch(T* tile) {
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
      const int term = ALONG_K ? offset() : lineOf(i);
      const int values = COUNT == SIDE ? V : term >= COUNT ? 0 : ALONG_K ? lesser(COUNT - term, V) : V;
      copyAsync(tile + place(lineOf(i), offset()), next + (from[i] + (values ? term * TERM : 0)), values * sizeof(T));
    }
    next += SIDE * TERM;
  }

  // Both row and term are multiples of 4, so the patch's lines are permuted alike.
  DEVICE Patch read(const T* tile, unsigned row, unsigned term) {
    const T* const first = tile + (ALONG_K ? place(row, term) : place(term, row));
    Patch patch;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const Quad quad = *(const Quad*)(first + i * LINE);
#pragma unroll
      for (int e = 0; e < 4; e++) (ALONG_K ? patch.at[i][e] : patch.at[e][i]) = quad.at[e];
    }
    return patch;
  }
};

// Square is a thread's share of a warp's square. Lane 4g + t has the four rows from quadOf(g), and
// the four columns from each of 4t and 4t + 16.
struct Square { T at[4][2][4]; };
DEVICE int quadOf(int g) { return (g / 2 + g % 2 * 4) * 4; }

// Halves is a patch as a sum of two, whose entries a tensor core takes nearly whole.
struct Halves { Patch high, low; };

DEVICE Halves halve(const Patch& patch) {
  Halves halves;
#pragma unroll
  for (int i = 0; i < 16; i++) {
    const float value = patch.at[i / 4][i % 4], high = __uint_as_float(__float_as_uint(value) + 0x1000 & 0xffffe000);
    halves.high.at[i / 4][i % 4] = high;
    halves.low.at[i / 4][i % 4] = value - high;
  }
  return halves;
}

// addOnTensorCores adds 16 terms to a square with the accuracy of float32, from three products of
// halves. Tensor cores round their sums towards 0, so the long sum is kept outside of them.
DEVICE void addOnTensorCores(Square& sums, const Halves& left, const Halves& right) {
#pragma unroll
  for (int i = 0; i < 8; i++) {
    const int m = i / 4 * 2, n = i % 4;
    float part[4] = {};
#pragma unroll
    for (int pass = 0; pass < 6; pass++) {
      const Patch &a = pass < 2 ? left.low : left.high, &b = pass / 2 == 1 ? right.low : right.high;
      const int k = pass % 2 * 2;
      tensorProduct(part, a.at[m][k], a.at[m + 1][k], a.at[m][k + 1], a.at[m + 1][k + 1], b.at[n][k], b.at[n][k + 1]);
    }
#pragma unroll
    for (int e = 0; e < 4; e++) sums.at[m + e / 2][e % 2][n] += part[e];
  }
}

// addTerms adds 16 terms of the tiles to a warp's DOWN × ACROSS squares, which begin at (y, x).
template <bool TENSOR, class Left, class Right, int DOWN, int ACROSS>
DEVICE void addTerms(Square (&sums)[DOWN][ACROSS], const T* lefts, const T* rights, int y, int x, int term) {
  const int row = quadOf(threadIdx.x % WARP / 4), t = threadIdx.x % 4;
  if constexpr (TENSOR) {
    Halves left[DOWN];
#pragma unroll
    for (int i = 0; i < DOWN; i++) left[i] = halve(Left::read(lefts, y + i * SIDE + row, term + 4 * t));
#pragma unroll
    for (int j = 0; j < ACROSS; j++) {
      const Halves right = halve(Right::read(rights, x + j * SIDE + row, term + 4 * t));
#pragma unroll
      for (int i = 0; i < DOWN; i++) addOnTensorCores(sums[i][j], left[i], right);
    }
  } else {
#pragma unroll(sizeof(T) == 4 ? 4 : 1)
    for (int k = term; k < term + 16; k += 4) {
      Patch left[DOWN];
#pragma unroll
      for (int i = 0; i < DOWN; i++) left[i] = Left::read(lefts, y + i * SIDE + row, k);
#pragma unroll
      for (int j = 0; j < 2 * ACROSS; j++) {
        const Patch right = Right::read(rights, x + 16 * j + 4 * t, k);
#pragma unroll
        for (int each = 0; each < 64 * DOWN; each++) {
          const int e = each / 16 / DOWN, i = each / 16 % DOWN, m = each / 4 % 4, n = each % 4;
          T& sum = sums[i][j / 2].at[m][j % 2][n];
          sum = fma(left[i].at[m][e], right.at[n][e], sum);
        }
      }
    }
  }
}

// multiplyTiled gives a block a BM × BN tile of D, summed over CHUNK terms, and each warp WM × WN of
// that. The A and D of several runs, which share B, are stacked along m. Each chunk has a D of its own,
// D_CHUNK apart. Of the STAGES pairs of tiles, one is multiplied while the others are fetched.
// What is stored for a pack of results is finish(run, row, pack, results).
template <bool TENSOR, int STAGES, int BM, int BN, int WM, int WN, Index M, Index N, Index K, Index CHUNK, Index A_M,
          Index A_K, i64 A_RUN, Index B_K, Index B_N, Index D_M, Index D_N, i64 D_RUN, Index D_CHUNK, class Finish>
DEVICE void multiplyTiled(int part, int tilesDown, int runs, T* d, const T* a, const T* b, Finish finish) {
  constexpr int THREADS = BM / WM * (BN / WN) * WARP, TILES_ACROSS = (N + BN - 1) / BN;
  using Left = Panel<THREADS, BM, M, A_M, A_K, A_RUN>;
  using Right = Panel<THREADS, BN, N, B_N, B_K, 0>;
  constexpr int STAGE = Left::SIZE + Right::SIZE, DOWN = WM / SIDE, ACROSS = WN / SIDE;
  const Index top = Index(part % tilesDown) * BM, rows = runs * Left::SPAN;
  if (top >= rows) return;
  const Index edge = Index(part / tilesDown % TILES_ACROSS) * BN, chunk = part / tilesDown / TILES_ACROSS;
  const Index begin = CHUNK < K ? chunk * CHUNK : 0, end = begin + lesser(CHUNK, K - begin);
  const int y = threadIdx.x / WARP / (BN / WN) * WM, x = threadIdx.x / WARP % (BN / WN) * WN;

  Left left(a, top, begin, runs);
  Right right(b, edge, begin, 1);
  const auto fetch = [&](int stage, Index k) {
    T* const lefts = onChip() + stage * STAGE;
    if (k + SIDE <= end) {
      left.template fetch<SIDE>(lefts);
      right.template fetch<SIDE>(lefts + Left::SIZE);
    } else if (K % SIDE && k < end) {
      left.template fetch<K % SIDE>(lefts);
      right.template fetch<K % SIDE>(lefts + Left::SIZE);
    }
    commitCopies();
  };
#pragma unroll
  for (int stage = 0; stage < STAGES - 1; stage++) fetch(stage, begin + stage * SIDE);
  Square sums[DOWN][ACROSS] = {};
  int stage = 0, spare = STAGES - 1;
#pragma unroll 1
  for (Index k = begin; k < end; k += SIDE, spare = stage, stage = stage + 1 < STAGES ? stage + 1 : 0) {
    awaitCopies<STAGES - 2>();
    __syncthreads();
    fetch(spare, k + (STAGES - 1) * SIDE);
    const T* const lefts = onChip() + stage * STAGE;
#pragma unroll(TENSOR && DOWN * ACROSS == 1 ? 2 : 1)
    for (int term = 0; term < SIDE; term += 16) {
      if (K % SIDE && term > 0 && k + term >= end) break;
      addTerms<TENSOR, Left, Right>(sums, lefts, lefts + Left::SIZE, y, x, term);
    }
  }

  // A square's results are all finished before any is stored, so that what finish loads is in flight together.
  constexpr int PACKS = 4 / V, EACH = 8 * PACKS;
  const unsigned lane = threadNumber() % WARP;
#pragma unroll
  for (int square = 0; square < DOWN * ACROSS; square++) {
    const Index firstRow = top + y + square / ACROSS * SIDE + quadOf(lane / 4);
    const Index firstCol = edge + x + square % ACROSS * SIDE + lane % 4 * 4;
    Pack<V> results[EACH];
#pragma unroll
    for (int i = 0; i < 2 * EACH; i++) {
      const int m = i % EACH / PACKS / 2, side = i / PACKS % 2, first = i % PACKS * V;
      const Count stacked = lesser(firstRow + m, rows - 1), n = firstCol + 16 * side + first;
      const Count run = A_RUN ? stacked / Left::SPAN : 0, row = stacked - run * Left::SPAN;
      Pack<V>& values = results[i % EACH];
      if (i < EACH) {
#pragma unroll
        for (int e = 0; e < V; e++) values.at[e] = sums[square / ACROSS][square % ACROSS].at[m][side][first + e];
        values = finish(run, lesser(row, M - 1), Count(lesser(n, N - 1)) / V, values);
      } else if (firstRow + m < rows && row < M && n < N) {
        T* const out = d + chunk * D_CHUNK + run * D_RUN + row * D_M;
        if constexpr (D_N == 1 && N > 1) {
          store(out + n, values);
        } else {
#pragma unroll
          for (int e = 0; e < V; e++)
            if (n + e < N) out[(n + e) * D_N] = values.at[e];
        }
      }
    }
  }
}
