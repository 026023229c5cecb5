// What the stand-ins for libcuda and NVRTC have in common.
#pragma once
#include <dlfcn.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "protocol.h"

// An Image stands for a cubin or PTX. Like a cubin, it has zero bytes near its start.
struct Image {
  char magic[8];
  int version, capability, isPTX;
  char library[1024];
};
constexpr char kMagic[8] = "\177FAKE";

// Settings are read at every use, so that a test can change them.
inline long setting(const char* name, long otherwise) {
  const char* value = getenv(name);
  return value && *value ? atol(value) : otherwise;
}

inline std::string readFile(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

static std::string ownFolder() {
  Dl_info info;
  dladdr((void*)ownFolder, &info);
  const std::string path = info.dli_fname;
  return path.substr(0, path.rfind('/'));
}

// spawn starts a program with the file `from` as its file `to`. It gives 0 if it cannot.
inline pid_t spawn(std::vector<std::string> args, int from, int to) {
  std::vector<char*> argv;
  for (auto& arg : args) argv.push_back(arg.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, from, to);
  pid_t process;
  const int failed = posix_spawnp(&process, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return failed ? 0 : process;
}

inline bool succeeded(pid_t process) {
  int status = -1;
  while (process && waitpid(process, &status, 0) < 0 && errno == EINTR) {}
  return status == 0;
}
