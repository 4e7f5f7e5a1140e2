#include "runtime/disk_cache.hpp"

#include "runtime/cache_folder.hpp"
#include "runtime/installation.hpp"
#include "runtime/machine.hpp"

#include <cstdlib>

namespace clarify::runtime {
namespace {

std::filesystem::path pathFromEnvironment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::optional<CacheFolder> openUserCache() {
  if (auto folder = pathFromEnvironment("CLARIFY_CACHE_DIR"); !folder.empty())
    return CacheFolder::open(folder, {});
  // The XDG Base Directory Specification has relative paths ignored.
  if (auto caches = pathFromEnvironment("XDG_CACHE_HOME"); caches.is_absolute())
    return CacheFolder::open(caches / "clarify", {});
  if (auto home = pathFromEnvironment("HOME"); home.is_absolute())
    return CacheFolder::open(home / ".cache/clarify", {});
  return std::nullopt;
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
  if (userCache())
    userCache()->store(qualify(key), value);
}

} // namespace clarify::runtime
