// A stand-in for libcuda that is as strict as NVIDIA documents the real one to be. Work in a stream
// waits until the stream is synchronised, and a kernel's fault poisons its context.
#include <stdio.h>
#include <string.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "common.h"

// With NVIDIA's header included first, the compiler checks every definition below against it.
#ifndef CUDA_VERSION
using CUresult = int;
using CUdevice = int;
using CUdevice_attribute = int;
using CUfunction_attribute = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct CUctx_st*;
using CUmodule = struct CUmod_st*;
using CUfunction = struct CUfunc_st*;
using CUstream = struct CUstream_st*;
using CUgraph = struct CUgraph_st*;
using CUgraphExec = struct CUgraphExec_st*;
using CUgraphNode = struct CUgraphNode_st*;
struct CUDA_KERNEL_NODE_PARAMS {
  CUfunction func;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  void **kernelParams, **extra;
};
#endif

constexpr CUresult kSuccess{}, kInvalidValue = CUresult(1), kOutOfMemory = CUresult(2), kNotInitialized = CUresult(3),
    kNoDevice = CUresult(100), kInvalidDevice = CUresult(101), kInvalidImage = CUresult(200),
    kInvalidContext = CUresult(201), kNoBinary = CUresult(209), kPTXVersion = CUresult(222),
    kInvalidHandle = CUresult(400), kNotFound = CUresult(500),
    kLaunchFailed = CUresult(719);

using Work = std::vector<std::function<void()>>;

struct CUctx_st {
  int retained, socket;
  pid_t process;
  CUresult poison;
  uint64_t used;
  std::map<CUdeviceptr, uint64_t> allocations;

  uint64_t ask(const Request& request, const void* send = nullptr, void* receive = nullptr) {
    uint64_t answer = 0;
    if (!poison && !(sendAll(socket, &request, sizeof request) && (!send || sendAll(socket, send, request.size)) &&
                     receiveAll(socket, &answer, sizeof answer) && (!receive || receiveAll(socket, receive, request.size))))
      poison = kLaunchFailed;
    return answer;
  }

  bool holds(CUdeviceptr address, uint64_t size) {
    auto next = allocations.upper_bound(address);
    return next != allocations.begin() && (--next, address + size <= next->first + next->second);
  }
};
struct CUfunc_st { CUcontext context; uint64_t address, args, sharedLimit; bool broken; };
struct CUmod_st { CUcontext context; uint64_t address; std::string source; std::vector<std::unique_ptr<CUfunc_st>> functions; };
struct CUgraphNode_st { std::function<void()> work; std::vector<CUgraphNode> after; };
struct CUgraph_st { CUcontext context; std::vector<std::shared_ptr<CUgraphNode_st>> nodes; };
struct CUgraphExec_st : CUgraph_st {};
struct CUstream_st { CUcontext context; Work work; };

namespace {

CUctx_st contexts[8];
thread_local CUcontext current;
std::atomic<bool> initialized;
std::atomic<long> handles;
// One call runs at a time.
std::mutex lock;
std::map<const char*, size_t> pinned;
std::map<std::string, long> calls;

long deviceCount() { return setting("STANDIN_DEVICES", 1); }
long driverVersion() { return setting("STANDIN_DRIVER_VERSION", 13000); }
long ofDevice(const char* name, CUdevice device, long otherwise) {
  return setting((name + ("_" + std::to_string(device))).c_str(), setting(name, otherwise));
}
long memoryOf(CUdevice device) { return ofDevice("STANDIN_MEMORY", device, 1L << 30); }
long capabilityOf(CUdevice device) { return ofDevice("STANDIN_CAPABILITY", device, 90); }
long sharedOf(CUdevice device) { return ofDevice("STANDIN_SHARED", device, kMaxShared); }

bool isFault(const char* name) {
  const char* fault = getenv("STANDIN_FAULT");
  return fault && strcmp(fault, name) == 0;
}

// planted counts a call, and fails it if STANDIN_FAIL is "function number code" with its number.
CUresult planted(const char* function) {
  const long number = ++calls[function];
  char name[64];
  long which;
  int code;
  const char* plan = getenv("STANDIN_FAIL");
  if (!plan || sscanf(plan, "%63s %ld %d", name, &which, &code) != 3 || strcmp(name, function) || which != number) return kSuccess;
  if (code >= 700 && code < 800 && current) current->poison = CUresult(code);
  return CUresult(code);
}

#define REQUIRE(condition, otherwise) if (!(condition)) return otherwise
#define ENTER std::lock_guard<std::mutex> guard(lock); if (CUresult failure = planted(__func__)) return failure
#define ON_DEVICE(device) ENTER; REQUIRE(initialized, kNotInitialized); REQUIRE(device >= 0 && device < deviceCount(), kInvalidDevice)
#define IN_CONTEXT ENTER; REQUIRE(current && current->retained, kInvalidContext); REQUIRE(!current->poison, current->poison)
#define OWN(handle) REQUIRE(handle && handle->context == current, kInvalidHandle)

template <class T>
CUresult create(T** handle, T value) { return handles++, *handle = new T(std::move(value)), kSuccess; }

template <class T>
CUresult destroy(T* handle) { return handles--, delete handle, kSuccess; }

CUresult enqueue(CUstream stream, std::function<void()> work) {
  OWN(stream);
  stream->work.push_back(std::move(work));
  return kSuccess;
}

CUresult enqueueOnMemory(CUstream stream, Request request, const void* send, void* receive) {
  REQUIRE(current->holds(request.address, request.size), kInvalidValue);
  if (const char* host = (const char*)(send ? send : receive)) {
    auto next = pinned.upper_bound(host);  // a copy of other memory would not be asynchronous
    REQUIRE(next != pinned.begin() && (--next, host + request.size <= next->first + next->second), kInvalidValue);
  }
  return enqueue(stream, [=, context = current] {
    context->ask(request, send, receive);
    if (receive && isFault("zeros")) memset(receive, 0, request.size);
  });
}

// launchOf checks a launch. Kernels here have grids and blocks of one dimension, and whole warps.
CUresult launchOf(const CUDA_KERNEL_NODE_PARAMS& p, std::function<void()>& work) {
  OWN(p.func);
  REQUIRE(p.gridDimY == 1 && p.gridDimZ == 1 && p.blockDimY == 1 && p.blockDimZ == 1 && !p.extra, kInvalidValue);
  REQUIRE(p.gridDimX > 0 && p.gridDimX < 1u << 31, kInvalidValue);
  REQUIRE(p.blockDimX > 0 && p.blockDimX <= kMaxThreads && p.blockDimX % 32 == 0, kInvalidValue);
  REQUIRE(p.sharedMemBytes <= p.func->sharedLimit && p.func->args <= kMaxArgs, kInvalidValue);
  Request request{Verb::Launch, p.func->address, p.sharedMemBytes, p.gridDimX - p.func->broken, p.blockDimX};
  for (uint64_t i = 0; i < p.func->args; i++) memcpy(&request.args[i], p.kernelParams[i], sizeof(uint64_t));
  work = [request, context = current] { context->ask(request); };
  return kSuccess;
}

// runInAnyOrder runs each node after those that it waits for, and else by chance.
void runInAnyOrder(std::vector<std::shared_ptr<CUgraphNode_st>> left) {
  while (!left.empty()) {
    const auto next = left.begin() + random() % left.size();
    const auto& after = (*next)->after;
    const auto awaited = [&](auto& other) { return std::count(after.begin(), after.end(), other.get()); };
    if (std::any_of(left.begin(), left.end(), awaited)) continue;
    (*next)->work();
    left.erase(next);
  }
}

bool isTiledInFloat32(const std::string& source, const std::string& name) {
  const size_t begin = source.find(" " + name + "(");
  return source.find("typedef float T;") == 0 && source.find("multiplyTiled<", begin) < source.find("\n}\n", begin);
}

// argumentsOf reads the length of a kernel's parameter list from the module's source: the array of
// arguments does not tell it.
uint64_t argumentsOf(const std::string& source, const std::string& name) {
  const size_t open = source.find(" " + name + "("), close = source.find(')', open);
  uint64_t count = 1;
  for (size_t i = open; i < close; i++) count += source[i] == ',';
  return count;
}

}  // namespace

extern "C" {

long standinCalls(const char* function), standinHandles();

long standinCalls(const char* function) {
  std::lock_guard<std::mutex> guard(lock);
  return calls[function];
}

long standinHandles() { return handles; }

CUresult cuInit(unsigned flags) {
  ENTER;
  REQUIRE(flags == 0, kInvalidValue);
  REQUIRE(deviceCount() > 0, kNoDevice);
  return initialized = true, kSuccess;
}

CUresult cuDriverGetVersion(int* version) { ENTER; return *version = driverVersion(), kSuccess; }
CUresult cuDeviceGetCount(int* count) { ENTER; REQUIRE(initialized, kNotInitialized); return *count = deviceCount(), kSuccess; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { ON_DEVICE(ordinal); return *device = ordinal, kSuccess; }
CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) { ON_DEVICE(device); return *bytes = memoryOf(device), kSuccess; }

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  ON_DEVICE(device);
  return snprintf(name, size, "Stand-in, not a GPU"), kSuccess;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  ON_DEVICE(device);
  switch (attribute) {
    case 20: return *value = ofDevice("STANDIN_COMPUTE_MODE", device, 0), kSuccess;
    case 75: return *value = capabilityOf(device) / 10, kSuccess;
    case 76: return *value = capabilityOf(device) % 10, kSuccess;
    case 97: return *value = sharedOf(device), kSuccess;
    default: return kInvalidValue;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ON_DEVICE(device);
  CUctx_st& c = contexts[device];
  if (c.retained++ == 0) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    c.socket = ends[0];
    c.process = spawn({ownFolder() + "/device"}, ends[1], STDIN_FILENO);
    close(ends[1]);
  }
  return handles++, *context = &c, kSuccess;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  ON_DEVICE(device);
  CUctx_st& c = contexts[device];
  REQUIRE(c.retained, kInvalidContext);
  if (--c.retained == 0) {
    close(c.socket);
    succeeded(c.process);
    c = {};
  }
  return handles--, kSuccess;
}

CUresult cuCtxSetCurrent(CUcontext context) { ENTER; return current = context, kSuccess; }

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  IN_CONTEXT;
  *total = memoryOf(current - contexts);
  return *free = *total - current->used, kSuccess;
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  IN_CONTEXT;
  REQUIRE(size > 0, kInvalidValue);
  REQUIRE(long(current->used + size) <= memoryOf(current - contexts), kOutOfMemory);
  REQUIRE(*address = current->ask({Verb::Alloc, 0, size}), current->poison ? current->poison : kOutOfMemory);
  current->used += current->allocations[*address] = size;
  return handles++, kSuccess;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  IN_CONTEXT;
  auto allocation = current->allocations.extract(address);
  REQUIRE(allocation, kInvalidValue);
  current->used -= allocation.mapped();
  current->ask({Verb::Free, address});
  return handles--, current->poison;
}

CUresult cuMemHostAlloc(void** memory, size_t size, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(size > 0 && flags == 0, kInvalidValue);
  pinned[(const char*)(*memory = malloc(size))] = size;
  return handles++, kSuccess;
}

CUresult cuMemFreeHost(void* memory) {
  IN_CONTEXT;
  REQUIRE(pinned.erase((const char*)memory), kInvalidValue);
  return free(memory), handles--, kSuccess;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t size, CUstream stream) {
  IN_CONTEXT;
  return enqueueOnMemory(stream, {Verb::Fill, address, size, 0, 0, {value}}, nullptr, nullptr);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr address, const void* host, size_t size, CUstream stream) {
  IN_CONTEXT;
  return enqueueOnMemory(stream, {Verb::Write, address, size}, host, nullptr);
}

CUresult cuMemcpyDtoHAsync_v2(void* host, CUdeviceptr address, size_t size, CUstream stream) {
  IN_CONTEXT;
  return enqueueOnMemory(stream, {Verb::Read, address, size}, nullptr, host);
}

CUresult cuModuleLoadData(CUmodule* module, const void* data) {
  IN_CONTEXT;
  REQUIRE(memcmp(data, kMagic, sizeof kMagic) == 0, kInvalidImage);
  Image image;
  memcpy(&image, data, sizeof image);
  const long capability = capabilityOf(current - contexts);
  REQUIRE(image.capability <= capability && (image.isPTX || image.capability / 10 == capability / 10), kNoBinary);
  REQUIRE(!image.isPTX || image.version <= driverVersion(), kPTXVersion);
  REQUIRE(image.version / 1000 <= driverVersion() / 1000, kInvalidImage);
  const uint64_t address = current->ask({Verb::Load, 0, strlen(image.library)}, image.library);
  REQUIRE(address, kInvalidImage);
  return create(module, {current, address, readFile(image.library + std::string(".cc"))});
}

CUresult cuModuleUnload(CUmodule module) { IN_CONTEXT; OWN(module); return destroy(module); }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  IN_CONTEXT; OWN(module);
  const uint64_t address = current->ask({Verb::Find, module->address, strlen(name)}, name);
  REQUIRE(address, kNotFound);
  *function = new CUfunc_st{current, address, argumentsOf(module->source, name), 48 * 1024};
  (*function)->broken = isFault("tiles") && isTiledInFloat32(module->source, name);
  return module->functions.emplace_back(*function), kSuccess;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  IN_CONTEXT; OWN(function);
  REQUIRE(attribute == 8 && value >= 0 && value <= sharedOf(current - contexts), kInvalidValue);
  return function->sharedLimit = value, kSuccess;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags <= 1, kInvalidValue);
  return create(stream, {current});
}

CUresult cuStreamDestroy_v2(CUstream stream) { IN_CONTEXT; OWN(stream); return destroy(stream); }

CUresult cuStreamSynchronize(CUstream stream) {
  IN_CONTEXT; OWN(stream);
  for (auto& work : std::exchange(stream->work, {})) work();
  return current->poison;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ, unsigned threads,
                        unsigned blockY, unsigned blockZ, unsigned shared, CUstream stream, void** args, void** extra) {
  IN_CONTEXT;
  std::function<void()> work;
  const CUresult refusal = launchOf({function, blocks, gridY, gridZ, threads, blockY, blockZ, shared, args, extra}, work);
  return refusal ? refusal : enqueue(stream, work);
}

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == 0, kInvalidValue);
  return create(graph, {current});
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* parameters) {
  IN_CONTEXT; OWN(graph);
  std::function<void()> work;
  if (CUresult refusal = launchOf(*parameters, work)) return refusal;
  if (isFault("graphs")) count = 0;
  *node = graph->nodes.emplace_back(new CUgraphNode_st{work, {after, after + count}}).get();
  return kSuccess;
}

#ifndef CUDA_VERSION
CUresult cuGraphAddKernelNode_v2(CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const CUDA_KERNEL_NODE_PARAMS*)
    __attribute__((alias("cuGraphAddKernelNode")));
#endif

CUresult cuGraphInstantiateWithFlags(CUgraphExec* runnable, CUgraph graph, unsigned long long flags) {
  IN_CONTEXT; OWN(graph);
  REQUIRE(flags == 0, kInvalidValue);
  return create(runnable, {*graph});
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  IN_CONTEXT; OWN(graph);
  return enqueue(stream, [nodes = graph->nodes] { runInAnyOrder(nodes); });
}

CUresult cuGraphDestroy(CUgraph graph) { IN_CONTEXT; OWN(graph); return destroy(graph); }
CUresult cuGraphExecDestroy(CUgraphExec graph) { IN_CONTEXT; OWN(graph); return destroy(graph); }
}
