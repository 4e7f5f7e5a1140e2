#pragma once

#include "capture/records.hpp"
#include "compiler/module.hpp"

namespace clarify::diagnose {

/// How to give a compiler the headers of a unit, without the disk that they came from.
struct HeaderTree {
  std::vector<compiler::SourceFile> files; ///< Each name is an absolute path without `..`.
  /// To search, since the program's own `-I` may be relative to a folder that is not known.
  std::vector<std::string> folders;
};

HeaderTree headersOf(const capture::Unit& unit);

} // namespace clarify::diagnose
