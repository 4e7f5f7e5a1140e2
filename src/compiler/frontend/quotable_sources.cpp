#include "compiler/frontend/quotable_sources.hpp"

#include "compiler/frontend/clang_arguments.hpp"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace clarify::compiler {
namespace {

/// A directive may give any number, and each line before it takes room.
constexpr unsigned maxRenumberedLine = 1'000'000;

using Lines = std::vector<llvm::StringRef>;
using LinesByFile = llvm::MapVector<llvm::StringRef, Lines>;

void placeRenumbered(const clang::SourceManager& sources, clang::SourceLocation start, llvm::StringRef text,
                     LinesByFile& files) {
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const clang::PresumedLoc place =
        sources.getPresumedLoc(start.getLocWithOffset(static_cast<int>(line.data() - text.data())));
    if (place.isInvalid() || place.getLine() == 0 || place.getLine() > maxRenumberedLine || line.trim().empty() ||
        line.ltrim().starts_with('#'))
      continue;
    Lines& lines = files[place.getFilename()];
    lines.resize(std::max<std::size_t>(lines.size(), place.getLine()));
    lines[place.getLine() - 1] = line;
  }
}

} // namespace

std::vector<SourceFile> quotableSources(const clang::SourceManager& sources) {
  LinesByFile files;
  for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i) {
    const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(i);
    if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry)
      continue;
    const clang::SrcMgr::FileInfo& file = entry.getFile();
    const std::optional<llvm::StringRef> text = file.getContentCache().getBufferDataIfLoaded();
    if (!text || file.getName().starts_with(builtInHeaderDirectory))
      continue;
    if (file.hasLineDirectives())
      placeRenumbered(sources, clang::SourceLocation::getFromRawEncoding(entry.getOffset()), *text, files);
    else if (!files.contains(file.getName()))
      llvm::append_range(files[file.getName()], llvm::split(*text, '\n'));
  }

  std::vector<SourceFile> result;
  for (const auto& [name, lines] : files)
    result.push_back({name.str(), llvm::join(lines, "\n")});
  return result;
}

} // namespace clarify::compiler
