#include "record/meeting.hpp"

#include "support/shared_file.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <chrono>
#include <system_error>

namespace clarify::record {
namespace {

std::shared_ptr<Board> mapBoard(const std::filesystem::path& folder, int flags) {
  std::string path = folder / "board";
  return mapSharedFile<Board>(open(path.c_str(), O_RDWR | O_CLOEXEC | flags, S_IRUSR | S_IWUSR), path);
}

/// `attach` is `bind` or `connect`.
int openSocket(const std::filesystem::path& folder, int (*attach)(int, const sockaddr*, socklen_t)) {
  // An address has room for 107 bytes, and the folder's path may be longer.
  int directory = open(folder.c_str(), O_PATH | O_CLOEXEC);
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/socket", directory);
  int end = directory < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  bool attached = end >= 0 && attach(end, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  int error = errno;
  close(directory);
  if (attached)
    return end;
  close(end);
  throw std::system_error(error, std::generic_category(), folder / "socket");
}

} // namespace

std::shared_ptr<Board> createBoard(const std::filesystem::path& folder) { return mapBoard(folder, O_CREAT | O_EXCL); }

std::shared_ptr<Board> openBoard(const std::filesystem::path& folder) { return mapBoard(folder, 0); }

int listenIn(const std::filesystem::path& folder) {
  int end = openSocket(folder, bind);
  listen(end, SOMAXCONN);
  return end;
}

int connectIn(const std::filesystem::path& folder) {
  int end = openSocket(folder, connect);
  // The system lowers this to its limit.
  constexpr int bufferBytes = 4 << 20;
  setsockopt(end, SOL_SOCKET, SO_SNDBUF, &bufferBytes, sizeof bufferBytes);
  return end;
}

} // namespace clarify::record
