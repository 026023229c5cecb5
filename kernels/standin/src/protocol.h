// What the stand-in library, inside the tested process, says to a device, which is a process of its
// own. Device memory is thus out of the host's reach, and only the device needs the sanitizers.
#pragma once
#include <errno.h>
#include <stdint.h>
#include <sys/socket.h>

enum class Verb : uint64_t { Alloc, Free, Fill, Write, Read, Load, Find, Launch };

constexpr int kMaxArgs = 16;
constexpr int kMaxThreads = 1024;
constexpr uint64_t kMaxShared = 227 * 1024;

// Each request is answered by one uint64_t. Write, Load and Find are followed by size bytes, and so
// is the answer to Read.
struct Request {
  Verb verb;
  uint64_t address, size;
  uint64_t blocks, threads, args[kMaxArgs];  // of a Launch, whose size is its shared memory
};

template <class Move>
bool moveAll(uint64_t size, Move move) {
  for (uint64_t done = 0; done < size;) {
    ssize_t n = move(done);
    if (n > 0) done += n;
    else if (n == 0 || errno != EINTR) return false;
  }
  return true;
}

inline bool sendAll(int socket, const void* data, uint64_t size) {
  return moveAll(size, [&](uint64_t at) { return send(socket, (const char*)data + at, size - at, MSG_NOSIGNAL); });
}

inline bool receiveAll(int socket, void* data, uint64_t size) {
  return moveAll(size, [&](uint64_t at) { return recv(socket, (char*)data + at, size - at, 0); });
}
