#include "report/journal.hpp"

#include "report/source.hpp"
#include "support/shared_file.hpp"

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <system_error>

namespace clarify::report {

// NOLINTBEGIN(readability-identifier-naming): the library finds these functions by name.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, path, address, line)
void to_json(nlohmann::json& array, const std::shared_ptr<const Source>& source) {
  if (source)
    array = {source->before, source->after};
}
void from_json(const nlohmann::json& array, std::shared_ptr<const Source>& source) {
  if (!array.is_null())
    source = std::make_shared<Source>(Source{array.at(0), array.at(1)});
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, role, file, line, column, text, label, function, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongElement, position, expected, actual)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DifferenceMap, columns, rows, cells, caption)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Difference, object, elementType, elements, wrongElements, pattern, samples, map)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, check, severity, blame, kernel, message, detail, advice, locations, driver,
                                   differences)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, finding, stacks, timeNanoseconds, notChecked, ignoreComment)
// NOLINTEND(readability-identifier-naming)

JournalWriter::JournalWriter(const std::filesystem::path& folder) : path_(folder / "XXXXXX") {
  tally_ = mapSharedFile<Tally>(mkostemp(path_.data(), O_CLOEXEC), path_);
}

// Entries are CBOR, whose strings are bytes: source text and paths need not be UTF-8.
bool JournalWriter::append(const Entry& entry) {
  std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(entry);
  int file = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  errno = ENOSPC; // A short write sets none.
  bool whole = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(sizeBytes_)) == std::ssize(bytes);
  close(file);
  sizeBytes_ += whole ? bytes.size() : 0;
  return whole;
}

std::optional<Journal> readJournal(const std::filesystem::path& path) {
  Journal journal;
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(journal.tally.get()), sizeof(Tally)))
    return std::nullopt;
  while (journal.entries.size() < maxEntries) {
    auto entry = nlohmann::json::from_cbor(file, /*strict=*/false, /*allow_exceptions=*/false);
    try {
      journal.entries.push_back(entry.get<Entry>());
    } catch (const nlohmann::json::exception&) {
      break; // The end, or an entry that its process was killed in.
    }
  }
  return journal;
}

} // namespace clarify::report
