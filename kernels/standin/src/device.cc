// A stand-in GPU. It runs one block at a time, and a block's threads as fibers that take turns at
// barriers and shuffles. Any fault ends the process, which the library reports as a failed kernel.
//
// This file is linked with the sanitizers but not instrumented, so it may switch stacks freely.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "protocol.h"

extern "C" {
void __asan_poison_memory_region(const void*, size_t);
void __asan_unpoison_memory_region(const void*, size_t);
const char* __asan_default_options() { return "detect_leaks=0:detect_stack_use_after_return=0:redzone=256:quarantine_size_mb=32"; }
}

struct dim3 { unsigned x; };
dim3 threadIdx, blockIdx;
alignas(16) char sharedMemory[kMaxShared + 4096];

namespace {

// Memory that nothing has written reads as NaN in both precisions.
constexpr int kUnwritten = 0xff;
constexpr int kWarp = 32;

enum class State { Ready, AtShuffle, AtProduct, AtBarrier, Ended };

// Copy is an asynchronous one. Until it is awaited, its destination reads as unwritten.
struct Copy { void* to; const void* from; int bytes, group; };

struct Fiber {
  void* resume[5];
  bool started;
  State state;
  int line, laneMask;
  double offered, received;
  float a[4], b[2], *d;  // of a product on the tensor cores
  Copy copies[256];
  int copyCount, copyGroups;
} fibers[kMaxThreads];

void* scheduler[5];
Request request;

[[noreturn]] void fault(const char* what) {
  fprintf(stderr, "stand-in GPU: %s (block %u, thread %u)\n", what, blockIdx.x, threadIdx.x);
  _exit(1);
}

// Unlike swapcontext, the built-in jumps make no system call.
__attribute__((noipa)) void jump(void** to) { __builtin_longjmp(to, 1); }

__attribute__((noipa)) void wait(State state, int line) {
  Fiber& self = fibers[threadIdx.x];
  self.state = state;
  self.line = line;
  if (!__builtin_setjmp(self.resume)) jump(scheduler);
}

void runKernels() {
  using U = uint64_t;
  for (;;) {
    const U* a = request.args;
    auto kernel = (void (*)(U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U))request.address;
    kernel(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15]);
    if (fibers[threadIdx.x].copyCount) fault("a thread ends before its copies");
    wait(State::Ended, 0);
  }
}

void start(Fiber& fiber) {
  constexpr size_t kStack = 1 << 20;
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = mmap(nullptr, kStack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  context.uc_stack.ss_size = kStack;
  makecontext(&context, runKernels, 0);
  fiber.started = true;
  setcontext(&context);
}

__attribute__((noipa)) void runThread(unsigned thread) {
  threadIdx.x = thread;
  if (__builtin_setjmp(scheduler)) return;
  if (fibers[thread].started) jump(fibers[thread].resume);
  start(fibers[thread]);
}

void requireTogether(const Fiber* group, unsigned size) {
  for (unsigned i = 0; i < size; i++)
    if (group[i].state != group->state || group[i].line != group->line) fault("threads diverge at a barrier or shuffle");
}

// multiply is PTX's mma.m16n8k8 for tf32: it cuts the operands to 11 bits, and rounds the sum towards 0.
void multiply(Fiber* warp) {
  const auto cut = [](float x) -> double { return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, x) & ~0x1fffu); };
  for (int row = 0; row < 16; row++) {
    for (int col = 0; col < 8; col++) {
      float& result = warp[row % 8 * 4 + col / 2].d[row / 8 * 2 + col % 2];
      double sum = result;
      for (int k = 0; k < 8; k++)
        sum += cut(warp[row % 8 * 4 + k % 4].a[row / 8 + k / 4 * 2]) * cut(warp[col * 4 + k % 4].b[k / 4]);
      result = __builtin_bit_cast(double, __builtin_bit_cast(uint64_t, sum) >> 29 << 29);
    }
  }
}

// runWarp takes a warp to the block's next barrier, or to its end.
void runWarp(unsigned first, bool backwards) {
  Fiber* warp = fibers + first;
  do {
    for (int i = 0; i < kWarp; i++) runThread(first + (backwards ? kWarp - 1 - i : i));
    requireTogether(warp, kWarp);
    if (warp->state == State::AtShuffle)
      for (int i = 0; i < kWarp; i++) warp[i].received = warp[i ^ (warp[i].laneMask % kWarp)].offered;
    if (warp->state == State::AtProduct) multiply(warp);
  } while (warp->state == State::AtShuffle || warp->state == State::AtProduct);
}

// Blocks and threads go forwards or backwards by chance, so that a missing barrier gives a wrong
// result whichever thread is the writer.
void launch() {
  __asan_poison_memory_region(sharedMemory, sizeof sharedMemory);
  __asan_unpoison_memory_region(sharedMemory, request.size);
  const unsigned warps = request.threads / kWarp;
  const bool lastBlockFirst = random() & 1;
  for (uint64_t block = 0; block < request.blocks; block++) {
    blockIdx.x = lastBlockFirst ? request.blocks - 1 - block : block;
    memset(sharedMemory, kUnwritten, request.size);
    do {
      const bool backwards = random() & 1;
      for (unsigned w = 0; w < warps; w++) runWarp((backwards ? warps - 1 - w : w) * kWarp, backwards);
      requireTogether(fibers, request.threads);
    } while (fibers->state == State::AtBarrier);
  }
}

uint64_t serve() {
  void* address = (void*)request.address;
  char text[4096] = {};
  switch (request.verb) {
    case Verb::Alloc:
      if (posix_memalign(&address, 256, request.size)) return 0;
      return (uint64_t)memset(address, kUnwritten, request.size);
    case Verb::Free: free(address); break;
    case Verb::Fill: memset(address, request.args[0], request.size); break;
    case Verb::Write: receiveAll(STDIN_FILENO, address, request.size); break;
    case Verb::Read: break;
    case Verb::Load:
      receiveAll(STDIN_FILENO, text, request.size);
      if (!(address = dlopen(text, RTLD_NOW))) fault(dlerror());
      return (uint64_t)address;
    case Verb::Find:
      receiveAll(STDIN_FILENO, text, request.size);
      return (uint64_t)dlsym(address, text);
    case Verb::Launch: launch(); break;
  }
  return 0;
}

}  // namespace

void blockBarrier(int line) { wait(State::AtBarrier, line); }

double warpExchange(double value, int laneMask, int line) {
  Fiber& self = fibers[threadIdx.x];
  self.offered = value;
  self.laneMask = laneMask;
  wait(State::AtShuffle, line);
  return self.received;
}

void tensorProduct(float (&d)[4], float a0, float a1, float a2, float a3, float b0, float b1) {
  Fiber& self = fibers[threadIdx.x];
  self.a[0] = a0, self.a[1] = a1, self.a[2] = a2, self.a[3] = a3, self.b[0] = b0, self.b[1] = b1, self.d = d;
  wait(State::AtProduct, 0);
}

void startCopy(void* to, const void* from, int bytes) {
  Fiber& self = fibers[threadIdx.x];
  if (self.copyCount == sizeof self.copies / sizeof(Copy)) fault("a thread has too many copies under way");
  self.copies[self.copyCount++] = {memset(to, kUnwritten, 16), from, bytes, self.copyGroups};
}

void commitCopies() { fibers[threadIdx.x].copyGroups++; }

void awaitCopyGroups(int pending) {
  Fiber& self = fibers[threadIdx.x];
  int kept = 0;
  for (int i = 0; i < self.copyCount; i++) {
    const Copy copy = self.copies[i];
    if (copy.group >= self.copyGroups - pending) self.copies[kept++] = copy;
    else memcpy(memset(copy.to, 0, 16), copy.from, copy.bytes);
  }
  self.copyCount = kept;
}

int main() {
  signal(SIGINT, SIG_IGN);  // Ctrl-C reaches the whole process group, and does not stop a GPU
  while (receiveAll(STDIN_FILENO, &request, sizeof request)) {
    const uint64_t answer = serve();
    sendAll(STDIN_FILENO, &answer, sizeof answer);
    if (request.verb == Verb::Read) sendAll(STDIN_FILENO, (void*)request.address, request.size);
  }
}
