// Log-determinants and solves with AAᵀ for each block A of B rows, in float64. The Gram matrices, and
// then their Cholesky factors, are the lower triangles of a stack of ROWS × B.

// gramProducts gives each entry to a warp.
template <int THREADS, int PARTS, Index ROWS, Index COLS, Index B, Index SRC_ROW>
DEVICE void gramProducts(int part, double* gram, const T* src) {
  const int thread = threadNumber();
  constexpr int WARPS = THREADS / WARP;
#pragma unroll 1
  for (Index entry = part * WARPS + thread / WARP; entry < ROWS * B; entry += PARTS * WARPS) {
    const Index row = entry / B, other = row - row % B + entry % B;
    if (other > row) continue;
    double sum[1] = {};
#pragma unroll 4
    for (Index k = thread % WARP; k < COLS; k += WARP)
      sum[0] = fma(double(src[row * SRC_ROW + k]), double(src[other * SRC_ROW + k]), sum[0]);
    fold<THREADS, 1, WARP, false>(sum);
    if (thread % WARP == 0) gram[entry] = sum[0];
  }
}

// gramFromUpper takes one Gram matrix that is given, as an upper triangle, and adds a ridge to it.
template <int THREADS, Index B, Index SRC_ROW>
DEVICE void gramFromUpper(double* gram, const T* src, const T* ridge) {
#pragma unroll 1
  for (Index entry = threadNumber(); entry < B * B; entry += THREADS) {
    const Index row = entry / B, col = entry % B;
    if (row <= col) gram[col * B + row] = src[row * SRC_ROW + col] + (row == col ? double(*ridge) : 0.0);
  }
}

template <int THREADS, int PARTS, Index ROWS, Index B>
DEVICE void gramFactor(int part, double* gram) {
  const int thread = threadNumber();
#pragma unroll 1
  for (Index block = part; block < ROWS / B; block += PARTS) {
    double* const l = gram + block * B * B;
#pragma unroll 1
    for (Index j = 0; j < B; j++) {
#pragma unroll 1
      for (Index i = j + thread; i < B; i += THREADS) {
        double rest = l[i * B + j];
#pragma unroll 4
        for (Index k = 0; k < j; k++) rest = fma(-l[i * B + k], l[j * B + k], rest);
        l[i * B + j] = i == j ? sqrt(rest) : rest;
      }
      __syncthreads();
#pragma unroll 1
      for (Index i = j + 1 + thread; i < B; i += THREADS) l[i * B + j] /= l[j * B + j];
      __syncthreads();
    }
  }
}

template <int THREADS, Index ROWS, Index B>
DEVICE void gramLogDet(T* dst, const double* factors) {
  const int thread = threadNumber();
  if (thread >= WARP) return;
  double sum[1] = {};
#pragma unroll 1
  for (Index row = thread; row < ROWS; row += WARP) sum[0] += 2 * log(factors[row * B + row % B]);
  fold<THREADS, 1, WARP, false>(sum);
  if (thread == 0) *dst = sum[0];
}

// gramSolve gives each column of each block to a thread, which works in its column of ROWS × COLS.
template <int THREADS, int PARTS, Index ROWS, Index COLS, Index B,
          Index DST_ROW, Index DST_COL, Index SRC_ROW, Index SRC_COL>
DEVICE void gramSolve(int part, T* dst, double* work, const T* src, const double* factors) {
  const int thread = threadNumber();
#pragma unroll 1
  for (Index column = part * THREADS + thread; column < ROWS / B * COLS; column += PARTS * THREADS) {
    const Index top = column / COLS * B, col = column % COLS;
    const double* const l = factors + top * B;
    double* const y = work + top * COLS + col;
#pragma unroll 1
    for (Index i = 0; i < B; i++) {
      double rest = src[(top + i) * SRC_ROW + col * SRC_COL];
#pragma unroll 4
      for (Index k = 0; k < i; k++) rest = fma(-l[i * B + k], y[k * COLS], rest);
      y[i * COLS] = rest / l[i * B + i];
    }
#pragma unroll 1
    for (Index i = B - 1; i >= 0; i--) {
      double rest = y[i * COLS];
#pragma unroll 4
      for (Index k = i + 1; k < B; k++) rest = fma(-l[k * B + i], y[k * COLS], rest);
      dst[(top + i) * DST_ROW + col * DST_COL] = y[i * COLS] = rest / l[i * B + i];
    }
  }
}
