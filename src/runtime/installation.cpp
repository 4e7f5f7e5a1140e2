#include "runtime/installation.hpp"

#include "runtime/digest.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <fstream>

namespace clarify::runtime {
namespace {

std::filesystem::path findOwnPath() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&findOwnPath), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  std::error_code ignored;
  // The command has a runtime of its own, for replays.
  return std::filesystem::canonical(*object->l_name != '\0' ? object->l_name : "/proc/self/exe", ignored);
}

/// Found as we are loaded: the loader's path may be relative to a folder that the application then leaves.
const std::filesystem::path ownPath = findOwnPath();

/// The first page of an ELF file holds its build ID, which is a hash of all the rest.
std::string readFirstPage(const std::filesystem::path& path) {
  std::string page(4096, '\0');
  std::ifstream(path, std::ios::binary).read(page.data(), std::ssize(page));
  return page;
}

} // namespace

const std::string& compilerLibraryPath() {
  static const std::string path =
      ownPath.parent_path() / (ownPath.extension() == ".so" ? "" : "../lib/clarify") / "libclarify-compiler.so";
  return path;
}

const std::string& buildIdentity() {
  static const std::string identity = digest(readFirstPage(ownPath) + readFirstPage(compilerLibraryPath()));
  return identity;
}

const std::string& driverVersion() {
  static const std::string version = CLARIFY_VERSION "+" + buildIdentity().substr(0, 8);
  return version;
}

} // namespace clarify::runtime
