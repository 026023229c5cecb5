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
