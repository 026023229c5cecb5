// A run's way through its epochs and mini-batches.

// Run is cudac.Run.
struct Run {
  u64 seed;
  i64 order;
  int set, train, steps, epochs, step, retired;
};

DEVICE u64 mix(u64 z) {
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ z >> 27) * 0x94d049bb133111ebull;
  return z ^ z >> 31;
}

// advance moves a run on to its next step, and tells whether that begins an epoch.
DEVICE bool advance(Run& run) {
  run.step = run.step + 1 < run.steps ? run.step + 1 : 0;
  if (run.step == 0) run.epochs++;
  return run.step == 0;
}

// shuffle is program.Run.Shuffle for the epoch that has just begun. One thread calls it.
DEVICE void shuffle(const Run& run, int* orders) {
  constexpr u64 GOLDEN = 0x9e3779b97f4a7c15ull;
  int* const order = orders + run.order;
  u64 state = mix(run.seed + GOLDEN * run.epochs);
#pragma unroll 1
  for (int i = run.train - 1; i > 0; i--) {
    state += GOLDEN;
    const int j = __umul64hi(mix(state), i + 1), sample = order[i];
    order[i] = order[j];
    order[j] = sample;
  }
}

DEVICE int drawn(const Run& run) { return lesser(BATCH, run.train - run.step * BATCH); }

// gather copies the mini-batch's rows of src if BY_ROW, and else its columns.
template <int THREADS, int PARTS, int W, bool BY_ROW, Index ROWS, Index COLS, Index DST_ROW, Index SRC_ROW>
DEVICE void gather(int part, T* dst, const T* src, const Run& run, const int* orders) {
  constexpr Index PACKS = (COLS + W - 1) / W;
  const int* const samples = orders + run.order + run.step * BATCH;
#pragma unroll 2
  for (Index i = part * THREADS + threadNumber(); i < ROWS * PACKS; i += PARTS * THREADS) {
    const Index row = i / PACKS, col = i % PACKS * W;
    const Index sample = samples[lesser(BY_ROW ? row : col, drawn(run) - 1)];
    store(dst + row * DST_ROW + col, load<W>(src + (BY_ROW ? sample * SRC_ROW + col : row * SRC_ROW + sample)));
  }
}

template <int THREADS>
DEVICE void shares(T* dst, const Run& run) {
  const int count = drawn(run);
#pragma unroll 1
  for (int i = threadNumber(); i < BATCH; i += THREADS) dst[i] = i < count ? T(run.train) / T(count) : T(0);
}
