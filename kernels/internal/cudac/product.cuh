// Matrix products D(m, n) = Σ A(m, k) B(k, n). A_M is the distance in memory from A(m, k) to
// A(m + 1, k), and so on.

// multiply gives each group of LANES threads a TM × TN tile of D, and each of them every LANES-th
// piece of the sum. ALONG_K, both operands are read in packs of W along k, by neighbouring threads.
// Otherwise B is read in packs of TN along n.
template <int THREADS, int PARTS, bool ALONG_K, int W, int TM, int TN, int LANES, Index M, Index N, Index K,
          Index A_M, Index A_K, Index B_K, Index B_N, Index D_M>
DEVICE void multiply(int part, T* d, const T* a, const T* b) {
  constexpr Index ACROSS = (N + TN - 1) / TN, TILES = (M + TM - 1) / TM * ACROSS;
  constexpr int GROUPS = THREADS / LANES;
  const int thread = threadNumber();
  const int lane = ALONG_K ? thread % LANES : thread / GROUPS, group = ALONG_K ? thread / LANES : thread % GROUPS;
#pragma unroll 1
  for (Index first = part * GROUPS; first < TILES; first += PARTS * GROUPS) {
    const Index tile = first + group, m = tile / ACROSS * TM, n = tile % ACROSS * TN;
    T sums[TM * TN] = {};
#pragma unroll(ALONG_K ? 1 : 4)
    for (Index k = tile < TILES ? lane * W : K; k < K; k += LANES * W) {
      Pack<W> left[TM], right[TN];
#pragma unroll
      for (int i = 0; i < TM; i++) left[i] = load<W>(a + (M % TM ? lesser(m + i, M - 1) : m + i) * A_M + k * A_K);
      if constexpr (ALONG_K) {
#pragma unroll
        for (int j = 0; j < TN; j++) right[j] = load<W>(b + (N % TN ? lesser(n + j, N - 1) : n + j) * B_N + k);
      } else {
        const Pack<TN> row = load<TN>(b + k * B_K + n);
#pragma unroll
        for (int j = 0; j < TN; j++) right[j].at[0] = row.at[j];
      }
#pragma unroll
      for (int e = 0; e < W; e++) {
        if (K % W && k + e >= K) break;
#pragma unroll
        for (int i = 0; i < TM * TN; i++) sums[i] = fma(left[i / TN].at[e], right[i % TN].at[e], sums[i]);
      }
    }
    fold<THREADS, (ALONG_K ? 1 : GROUPS), (ALONG_K ? LANES : THREADS), false>(sums);
    if (lane != 0 || tile >= TILES) continue;
#pragma unroll
    for (int i = 0; i < TM; i++) {
      if (M % TM && m + i >= M) break;
      Pack<(ALONG_K ? 1 : TN)> row;
#pragma unroll
      for (int j = 0; j < TN; j++) {
        if constexpr (!ALONG_K) row.at[j] = sums[i * TN + j];
        else if (N % TN == 0 || n + j < N) d[(m + i) * D_M + n + j] = sums[i * TN + j];
      }
      if constexpr (!ALONG_K) store(d + (m + i) * D_M + n, row);
    }
  }
}

// A tiled product takes DEPTH terms of its sums at a time.
constexpr int DEPTH = 4 * V;

// Panel moves ROWS rows of one operand, DEPTH terms at a time, through registers to shared memory,
// where they lie term by term. The rows are those of a stack of runs, RUN apart, with LENGTH rows each.
template <int THREADS, int ROWS, Index LENGTH, Index ROW, Index TERM, i64 RUN>
struct Panel {
  static constexpr bool ALONG_K = TERM == 1;
  // A pack of rows must not reach into the next run.
  static constexpr Index SPAN = ALONG_K ? LENGTH : (LENGTH + V - 1) / V * V;
  static constexpr int PITCH = ROWS + V, PACKS = ROWS * DEPTH / V, LOADS = (PACKS + THREADS - 1) / THREADS;
  const T* from[LOADS];
  Pack<V> held[LOADS];

  DEVICE int pack(int i) { return i * THREADS + threadIdx.x; }
  DEVICE int rowOf(int i) { return ALONG_K ? pack(i) / (DEPTH / V) : pack(i) % (ROWS / V) * V; }
  DEVICE int termOf(int i) { return ALONG_K ? pack(i) % (DEPTH / V) * V : pack(i) / (ROWS / V); }
  DEVICE bool exists(int i) { return PACKS % THREADS == 0 || pack(i) < PACKS; }

  // Rows beyond the stack read its first, and their results are dropped.
  __device__ __forceinline__ Panel(const T* base, i64 firstRow, int runs) {
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
      const i64 row = firstRow + rowOf(i) < i64(runs) * SPAN ? firstRow + rowOf(i) : 0;
      from[i] = base + row / SPAN * RUN + row % SPAN * ROW;
    }
  }

  __device__ __forceinline__ void fetch(Index first, Index end) {
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
      const Index k = first + termOf(i);
      held[i] = exists(i) && k < end ? load<V>(from[i] + k * TERM) : Pack<V>{};
    }
  }

  __device__ __forceinline__ void lay(T* to, Index first, Index end) const {
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
      if (!exists(i)) break;
      T* const place = to + termOf(i) * PITCH + rowOf(i);
      if constexpr (ALONG_K) {
#pragma unroll
        for (int e = 0; e < V; e++) place[e * PITCH] = first + termOf(i) + e < end ? held[i].at[e] : T(0);
      } else {
        store(place, held[i]);
      }
    }
  }
};

// multiplyTiled gives a block a BM × BN tile of D, summed over CHUNK terms, and each thread TM × TN
// of that. The A and D of several runs, which share B, are stacked along m. Each chunk has a D of its
// own, D_CHUNK apart. The next terms are fetched while the present ones are multiplied.
template <int BM, int BN, int TM, int TN, Index M, Index N, Index K, Index CHUNK, Index A_M, Index A_K, i64 A_RUN,
          Index B_K, Index B_N, Index D_M, Index D_N, i64 D_RUN, Index D_CHUNK>
DEVICE void multiplyTiled(int part, int tilesDown, int runs, T* d, const T* a, const T* b) {
  constexpr int THREADS = BM / TM * (BN / TN), TILES_ACROSS = (N + BN - 1) / BN;
  using Left = Panel<THREADS, BM, M, A_M, A_K, A_RUN>;
  using Right = Panel<THREADS, BN, N, B_N, B_K, 0>;
  constexpr int STAGE = DEPTH * (Left::PITCH + Right::PITCH);
  const i64 top = i64(part % tilesDown) * BM, rows = i64(runs) * Left::SPAN;
  if (top >= rows) return;
  const Index edge = Index(part / tilesDown % TILES_ACROSS) * BN, chunk = part / tilesDown / TILES_ACROSS;
  const Index begin = chunk * CHUNK, end = begin + lesser(CHUNK, K - begin);
  // A thread's packs lie a whole round of threads apart, which keeps them off each other's banks.
  constexpr int DOWN = BM / TM * V, ACROSS = BN / TN * V;
  const int y = threadIdx.x / (BN / TN) * V, x = threadIdx.x % (BN / TN) * V;

  Left left(a, top, runs);
  Right right(b, edge, 1);
  left.fetch(begin, end);
  right.fetch(begin, end);
  Pack<V> sums[TM][TN / V] = {};
  int stage = 0;
#pragma unroll 1
  for (Index k = begin; k < end; k += DEPTH, stage = STAGE - stage) {
    T* const lefts = onChip() + stage;
    T* const rights = lefts + DEPTH * Left::PITCH;
    left.lay(lefts, k, end);
    right.lay(rights, k, end);
    __syncthreads();
    left.fetch(k + DEPTH, end);
    right.fetch(k + DEPTH, end);
#pragma unroll
    for (int term = 0; term < DEPTH; term++) {
      Pack<V> column[TM / V], row[TN / V];
#pragma unroll
      for (int i = 0; i < TM / V; i++) column[i] = load<V>(lefts + term * Left::PITCH + i * DOWN + y);
#pragma unroll
      for (int j = 0; j < TN / V; j++) row[j] = load<V>(rights + term * Right::PITCH + j * ACROSS + x);
#pragma unroll
      for (int i = 0; i < TM; i++) {
#pragma unroll
        for (int j = 0; j < TN; j++) {
          T& sum = sums[i][j / V].at[j % V];
          sum = fma(column[i / V].at[i % V], row[j / V].at[j % V], sum);
        }
      }
    }
  }

#pragma unroll
  for (int i = 0; i < TM; i++) {
    const i64 row = top + i / V * DOWN + y + i % V;
    if (row >= rows || row % Left::SPAN >= M) continue;
    T* const out = d + chunk * D_CHUNK + row / Left::SPAN * D_RUN + row % Left::SPAN * D_M;
#pragma unroll
    for (int j = 0; j < TN / V; j++) {
      const Index n = edge + j * ACROSS + x;
      if constexpr (D_N == 1 && N > 1) {
        if (n < N) store(out + n, sums[i][j]);
      } else {
#pragma unroll
        for (int e = 0; e < V; e++)
          if (n + e < N) out[(n + e) * D_N] = sums[i][j].at[e];
      }
    }
  }
}
