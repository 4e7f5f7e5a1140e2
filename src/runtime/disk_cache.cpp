#include "runtime/disk_cache.hpp"

#include "report/settings.hpp"
#include "report/text_format.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/installation.hpp"
#include "runtime/machine.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace clarify::runtime {
namespace {

std::filesystem::path pathFromEnvironment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::filesystem::path userCachePath() {
  if (auto folder = pathFromEnvironment("CLARIFY_CACHE_DIR"); !folder.empty())
    return folder;
  // The XDG Base Directory Specification has relative paths ignored.
  if (auto caches = pathFromEnvironment("XDG_CACHE_HOME"); caches.is_absolute())
    return caches / "clarify";
  if (auto home = pathFromEnvironment("HOME"); home.is_absolute())
    return home / ".cache/clarify";
  return {};
}

/// A plain platform says nothing unless it has a finding.
void sayNotCached(const char* why) {
  static std::atomic<bool> said;
  if (std::getenv(report::journalVariable) != nullptr && !said.exchange(true))
    report::say("kernels are not cached, since " + userCachePath().string() + why +
                "; set CLARIFY_CACHE_DIR to another folder.");
}

std::optional<CacheFolder> openUserCache() {
  std::filesystem::path path = userCachePath();
  if (path.empty())
    return std::nullopt;
  std::optional<CacheFolder> cache = CacheFolder::open(path, {});
  if (!cache || access(path.c_str(), W_OK) != 0)
    sayNotCached(" cannot be written or is not private");
  return cache;
}

const std::optional<CacheFolder>& userCache() {
  static const std::optional<CacheFolder> cache = openUserCache();
  return cache;
}

std::string qualify(std::string_view key) { return buildIdentity() + digest(processor().features) + digest(key); }

} // namespace

std::optional<std::string> loadFromCache(std::string_view key) {
  return userCache() ? userCache()->load(qualify(key)) : std::nullopt;
}

void storeInCache(std::string_view key, std::string_view value) {
  const std::error_code error = userCache() ? userCache()->store(qualify(key), value) : std::error_code();
  if (error.value() == ENOSPC || error.value() == EDQUOT)
    sayNotCached(" is on a full disk");
}

} // namespace clarify::runtime
