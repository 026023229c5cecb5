// A stand-in for NVRTC. It builds CUDA C with the C++ compiler, under the sanitizers, into a library
// for device.cc, and keeps that by the hash of its source.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include <algorithm>
#include <atomic>

#include "common.h"

namespace {

enum { kSuccess = 0, kInvalidOption = 5, kCompilation = 6 };
const std::vector<int> kCapabilities = {75, 80, 86, 89, 90};
std::atomic<long> compilations;

struct Program {
  std::string source, log;
  Image image;
};

bool build(Program& p, const std::string& library) {
  const std::string stem = library + "." + std::to_string(gettid()), source = stem + ".cc", log = stem + ".log";
  std::ofstream(source) << p.source;
  const int errors = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const bool built = succeeded(spawn(
      {COMPILER, "-std=c++17", "-O0", "-g1", "-pipe", "-shared", "-fPIC", "-fno-exceptions", "-ffp-contract=off",
       "-fno-gnu-unique", "-fvisibility-inlines-hidden", "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
       // ASan sees what these would, in half the time.
       "-fno-sanitize=null,pointer-overflow,object-size,vptr", "-fno-sanitize-address-use-after-scope",
       "--param=asan-stack=0", "--param=asan-instrumentation-with-call-threshold=0",
       "-include", ownFolder() + "/cuda_c.h", source, "-o", stem},
      errors, STDERR_FILENO));
  close(errors);
  p.log = readFile(log);
  unlink(log.c_str());
  rename(source.c_str(), (library + ".cc").c_str());  // to read beside a sanitizer's report
  return built && rename(stem.c_str(), library.c_str()) == 0;
}

int give(void* to, const void* from, size_t size) { return memcpy(to, from, size), kSuccess; }

}  // namespace

extern "C" {

long standinCompilations() { return compilations; }

int nvrtcVersion(int* major, int* minor) {
  const long version = setting("STANDIN_NVRTC_VERSION", 13000);
  *major = version / 1000;
  *minor = version % 1000 / 10;
  return kSuccess;
}

int nvrtcGetNumSupportedArchs(int* count) { return *count = kCapabilities.size(), kSuccess; }
int nvrtcGetSupportedArchs(int* all) { return give(all, kCapabilities.data(), kCapabilities.size() * sizeof(int)); }

int nvrtcCreateProgram(Program** p, const char* source, const char*, int, const char* const*, const char* const*) {
  *p = new Program{source};
  return kSuccess;
}

int nvrtcDestroyProgram(Program** p) { return delete *p, kSuccess; }

int nvrtcCompileProgram(Program* p, int count, const char* const* options) {
  compilations++;
  Image& image = p->image;
  for (int i = 0; i < count; i++) {
    if (!strcmp(options[i], "--no-cache") && setting("STANDIN_NVRTC_VERSION", 13000) < 12090) return kInvalidOption;
    sscanf(options[i], "--gpu-architecture=sm_%d", &image.capability);
    image.isPTX |= sscanf(options[i], "--gpu-architecture=compute_%d", &image.capability);
  }
  if (!std::count(kCapabilities.begin(), kCapabilities.end(), image.capability)) return kInvalidOption;
  const std::string library = ownFolder() + "/modules/" + std::to_string(std::hash<std::string>()(p->source));
  if (access(library.c_str(), R_OK) != 0 && !build(*p, library)) return kCompilation;
  memcpy(image.magic, kMagic, sizeof kMagic);
  image.version = setting("STANDIN_NVRTC_VERSION", 13000);
  snprintf(image.library, sizeof image.library, "%s", library.c_str());
  return kSuccess;
}

int nvrtcGetProgramLogSize(Program* p, size_t* size) { return *size = p->log.size() + 1, kSuccess; }
int nvrtcGetProgramLog(Program* p, char* log) { return give(log, p->log.c_str(), p->log.size() + 1); }
int nvrtcGetCUBINSize(Program* p, size_t* size) { return *size = p->image.isPTX ? 0 : sizeof(Image), kSuccess; }
int nvrtcGetCUBIN(Program* p, char* image) { return give(image, &p->image, p->image.isPTX ? 0 : sizeof(Image)); }
int nvrtcGetPTXSize(Program*, size_t* size) { return *size = sizeof(Image), kSuccess; }
int nvrtcGetPTX(Program* p, char* image) { return give(image, &p->image, sizeof(Image)); }
}
