#include "runtime/cache_folder.hpp"

#include "runtime/digest.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

namespace clarify::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entrySuffix = ".entry";

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

bool isPrivate(const struct stat& status) {
  return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/// Writing past `ulimit -f` would kill the application with SIGXFSZ.
std::uint64_t maxFileBytes() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0;
}

} // namespace

std::optional<CacheFolder> CacheFolder::open(const fs::path& path, Limits limits) {
  std::error_code error;
  fs::path folder = fs::absolute(path, error);
  if (fs::create_directories(folder, error))
    fs::permissions(folder, fs::perms::owner_all, error);
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || !isPrivate(status))
    return std::nullopt;
  return CacheFolder(folder, limits);
}

fs::path CacheFolder::entryPath(std::string_view key) const {
  std::string name = digest(key);
  unsigned shard = std::stoul(name.substr(0, 2), nullptr, 16) % shards;
  return path_ / std::to_string(shard) / name.append(entrySuffix);
}

std::optional<std::string> CacheFolder::load(std::string_view key) const {
  File file(std::fopen(entryPath(key).c_str(), "rbe"));
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0 || !isPrivate(status) ||
      static_cast<std::uint64_t>(status.st_size) > limits_.bytes / shards)
    return std::nullopt;
  std::string sealed(status.st_size, '\0');
  sealed.resize(std::fread(sealed.data(), 1, sealed.size(), file.get()));
  std::optional<std::string_view> value = unseal(key, sealed);
  if (!value)
    return std::nullopt;
  futimens(fileno(file.get()), nullptr);
  return std::string(*value);
}

std::error_code CacheFolder::store(std::string_view key, std::string_view value) const {
  std::string sealed = seal(key, value);
  if (sealed.size() > std::min(limits_.bytes / shards, maxFileBytes()))
    return {};
  fs::path entry = entryPath(key);
  if (mkdir(entry.parent_path().c_str(), S_IRWXU) != 0 && errno != EEXIST)
    return {errno, std::generic_category()};

  // With the suffix of an entry, one that a killed process leaves behind is trimmed in its turn.
  std::string temporary = (entry.parent_path() / "new-XXXXXX").string().append(entrySuffix);
  int descriptor = mkostemps(temporary.data(), entrySuffix.size(), O_CLOEXEC);
  if (descriptor < 0)
    return {errno, std::generic_category()};
  errno = ENOSPC; // A short write sets none.
  std::error_code error;
  bool written = write(descriptor, sealed.data(), sealed.size()) == std::ssize(sealed);
  if (close(descriptor) != 0 || !written || std::rename(temporary.c_str(), entry.c_str()) != 0) {
    error.assign(errno, std::generic_category());
    unlink(temporary.c_str());
  }
  trim(entry.parent_path());
  return error;
}

void CacheFolder::trim(const fs::path& shard) const {
  struct Entry {
    std::pair<std::time_t, long> used;
    std::uint64_t sizeBytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(shard, error); file != fs::directory_iterator(); file.increment(error))
    if (struct stat status{}; file->path().extension() == entrySuffix && lstat(file->path().c_str(), &status) == 0)
      entries.push_back(
          {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, static_cast<std::uint64_t>(status.st_size), file->path()});

  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uint64_t bytes = 0;
  std::uint64_t count = 0;
  for (const Entry& entry : entries) {
    bytes += entry.sizeBytes;
    ++count;
    if (bytes > limits_.bytes / shards || count > limits_.entries / shards)
      unlink(entry.path.c_str());
  }
}

} // namespace clarify::runtime
