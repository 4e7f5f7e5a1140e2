#include "record/directives.hpp"

#include "support/option_words.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

namespace clarify::record {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostHeaders = 4096;
constexpr std::uint64_t mostHeaderBytes = 64 << 20;
constexpr std::string_view blanks = " \t\r\f\v";

using Definitions = std::map<std::string, std::string, std::less<>>;

struct Directive {
  std::string name;
  std::string rest;
};

bool isWordLetter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view wordAt(std::string_view text) { return {text.begin(), std::ranges::find_if_not(text, isWordLetter)}; }

/// Joins continued lines, and turns each comment into a space.
std::string withoutComments(std::string_view text) {
  std::string plain;
  auto skipPast = [&](std::string_view end) {
    text.remove_prefix(std::min(text.find(end, 2), text.size() - end.size()) + end.size());
  };
  if (text.starts_with("\xef\xbb\xbf"))
    text.remove_prefix(3);
  for (bool isQuoted = false; !text.empty();) {
    if (text.starts_with("\\\n") || text.starts_with("\\\r\n")) {
      text.remove_prefix(text.find('\n') + 1);
    } else if (!isQuoted && text.starts_with("/*")) {
      skipPast("*/");
      plain += ' ';
    } else if (!isQuoted && text.starts_with("//")) {
      skipPast("\n");
      plain += '\n';
    } else {
      isQuoted = text[0] == '"' ? !isQuoted : isQuoted && text[0] != '\n';
      plain += text[0];
      text.remove_prefix(1);
    }
  }
  return plain;
}

std::vector<Directive> directivesOf(std::string_view text) {
  std::vector<Directive> directives;
  std::string plain = withoutComments(text);
  for (std::size_t start = 0, end = 0; start < plain.size(); start = end + 1) {
    end = std::min(plain.find_first_of("\r\n", start), plain.size());
    if (std::string_view line = trimmed(std::string_view(plain).substr(start, end - start)); line.starts_with('#')) {
      line = trimmed(line.substr(1));
      std::string_view name = wordAt(line);
      directives.push_back({std::string(name), std::string(trimmed(line.substr(name.size())))});
    }
  }
  return directives;
}

void define(Definitions& definitions, std::string_view text) {
  std::string_view name = wordAt(text);
  definitions.try_emplace(std::string(name), text.substr(name.size()));
}

/// The values of the options that begin with `flag`, which may be words of their own.
std::vector<std::string> valuesOf(const std::string& options, std::string_view flag) {
  std::vector<std::string> words = splitOptions(options).words;
  std::vector<std::string> values;
  for (auto word = words.begin(); word != words.end(); ++word)
    if (word->starts_with(flag))
      values.push_back(*word == flag && word + 1 != words.end() ? *++word : word->substr(flag.size()));
  return values;
}

Definitions definitionsIn(const std::string& options) {
  Definitions definitions;
  for (std::string value : valuesOf(options, "-D")) {
    if (std::size_t sign = value.find('='); sign != std::string::npos)
      value[sign] = ' ';
    define(definitions, value);
  }
  return definitions;
}

/// The file that an `#include` names. A macro with a parameter is taken to put quotes around its argument, as in
/// `#include STRING(FOLDER/a.h)`.
std::string fileNamedBy(std::string operand, const Definitions& definitions) {
  constexpr int mostRounds = 16;
  constexpr std::size_t longestPath = 4096;
  for (int round = 0; round < mostRounds && operand.size() < longestPath; ++round) {
    if (operand.starts_with('"') || operand.starts_with('<'))
      return operand.substr(1, operand.find_first_of("\">", 1) - 1);
    std::string expanded;
    for (std::string_view rest = operand; !rest.empty();) {
      std::string_view word = wordAt(rest).empty() ? rest.substr(0, 1) : wordAt(rest);
      rest.remove_prefix(word.size());
      auto macro = definitions.find(word);
      if (macro == definitions.end())
        expanded += word == "(" || word == ")" || word == " " ? "" : word;
      else if (!macro->second.starts_with('('))
        expanded += trimmed(macro->second);
    }
    if (expanded == operand)
      break;
    operand = std::move(expanded);
  }
  return operand;
}

class HeaderSearch {
public:
  explicit HeaderSearch(capture::Unit& unit) : unit_(unit), definitions_(definitionsIn(unit.options)) {
    for (const std::string& folder : valuesOf(unit.options, "-I"))
      folders_.emplace_back(folder);
    // Drivers differ on whether they look here.
    folders_.emplace_back(".");
  }

  void run() {
    std::size_t embedded = unit_.headers.size();
    for (std::size_t index = 0; index < embedded; ++index)
      follow(directivesOf(unit_.headers[index].text), {});
    follow(directivesOf(unit_.source), {});
  }

private:
  void follow(const std::vector<Directive>& directives, const fs::path& ownFolder) {
    for (const Directive& directive : directives) {
      if (directive.name == "define")
        define(definitions_, directive.rest);
      if (directive.name != "include")
        continue;
      std::string name = fileNamedBy(directive.rest, definitions_);
      // An embedded header comes first, but we cannot know that the vendor agrees.
      if (ownFolder.empty() || !add(name, ownFolder))
        std::ignore = std::ranges::any_of(folders_, [&](const fs::path& folder) { return add(name, folder); });
    }
  }

  /// Whether the file is there.
  bool add(const std::string& name, const fs::path& folder) {
    constexpr std::size_t deepestInclude = 200;
    std::error_code error;
    fs::path path = fs::absolute(folder / name, error).lexically_normal();
    std::uint64_t sizeBytes = fs::file_size(folder / name, error);
    if (error)
      return false;
    if (unit_.headers.size() >= mostHeaders || totalBytes_ + sizeBytes > mostHeaderBytes || depth_ == deepestInclude ||
        !seen_.emplace(name, path).second)
      return true;
    totalBytes_ += sizeBytes;
    std::string text(sizeBytes, '\0');
    text.resize(std::ifstream(folder / name, std::ios::binary).read(text.data(), std::ssize(text)).gcount());
    std::vector<Directive> directives = directivesOf(text);
    unit_.headers.push_back({name, path, std::move(text)});
    ++depth_;
    follow(directives, path.parent_path());
    --depth_;
    return true;
  }

  capture::Unit& unit_;
  Definitions definitions_;
  std::vector<fs::path> folders_;
  std::set<std::pair<std::string, fs::path>> seen_;
  std::uint64_t totalBytes_ = 0;
  std::size_t depth_ = 0;
};

} // namespace

void addIncludedHeaders(capture::Unit& unit) { HeaderSearch(unit).run(); }

std::set<std::string> testedMacros(const capture::Unit& unit) {
  Definitions definitions = definitionsIn(unit.options);
  std::set<std::string> names;
  auto scan = [&](const std::string& text) {
    for (const auto& [name, condition] : directivesOf(text)) {
      if (name == "define")
        define(definitions, condition);
      if (!name.starts_with("if") && !name.starts_with("elif"))
        continue;
      for (std::size_t start = 0; start < condition.size(); ++start) {
        std::string_view word = wordAt(std::string_view(condition).substr(start));
        names.emplace(word);
        start += word.size();
      }
    }
  };
  scan(unit.source);
  for (const capture::Header& header : unit.headers)
    scan(header.text);
  std::erase_if(names, [&](const std::string& name) {
    return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || name == "defined" ||
           name.starts_with("__has_") || name == "__LINE__" || definitions.contains(name);
  });
  return names;
}

} // namespace clarify::record
