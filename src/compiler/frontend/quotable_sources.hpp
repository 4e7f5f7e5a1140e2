#pragma once

#include "compiler/module.hpp"

namespace clang {
class SourceManager;
}

namespace clarify::compiler {

/// The program's source and headers, under the names and with the line numbers that its debug locations give. So text
/// after a `#line` directive is moved to where that says; of two lines with one number, the later is kept.
std::vector<SourceFile> quotableSources(const clang::SourceManager& sources);

} // namespace clarify::compiler
