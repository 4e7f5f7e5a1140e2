#include "diagnose/headers.hpp"

#include <filesystem>

namespace clarify::diagnose {

HeaderTree headersOf(const capture::Unit& unit) {
  HeaderTree tree{.folders = {"/"}};
  const auto add = [&](const std::string& path, const std::string& text) {
    tree.files.push_back({std::filesystem::path("/" + path).lexically_normal(), text});
  };
  for (const capture::Header& header : unit.headers) {
    if (!header.path.empty())
      add(header.path, header.text);
    const std::string name = '/' + std::filesystem::path(header.name).lexically_normal().string();
    if (header.path.empty() || !tree.files.back().name.ends_with(name)) {
      add(header.name, header.text);
      continue;
    }
    const std::string folder = tree.files.back().name.substr(0, tree.files.back().name.size() - name.size());
    if (!folder.empty() && folder.find_first_of("\"\\") == std::string::npos &&
        std::ranges::count(tree.folders, folder) == 0)
      tree.folders.push_back(folder);
  }
  return tree;
}

} // namespace clarify::diagnose
