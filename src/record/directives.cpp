#include "record/directives.hpp"

#include "support/definitions.hpp"
#include "support/option_words.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>

namespace clarify::record {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostHeaders = 4096;
constexpr std::uint64_t mostHeaderBytes = 64 << 20;

Tokens directivesOf(std::string_view text) {
  Tokens tokens = tokenize(text);
  std::erase_if(tokens, [](const Token& token) { return token.kind != Token::Kind::Directive; });
  tokens.shrink_to_fit();
  return tokens;
}

class HeaderSearch {
public:
  explicit HeaderSearch(capture::Unit& unit) : unit_(unit), definitions_(unit.options) {
    std::string options = unit.options;
    for (const std::string& folder : takeOptions(options, "-I"))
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
  void follow(const Tokens& directives, const fs::path& ownFolder) {
    for (const Token& directive : directives) {
      definitions_.follow(directive);
      std::string name = definitions_.fileIncludedBy(directive);
      if (name.empty())
        continue;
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
    Tokens directives = directivesOf(text);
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
  Definitions definitions(unit.options);
  std::set<std::string> names;
  auto scan = [&](const std::string& text) {
    for (const Token& directive : directivesOf(text)) {
      definitions.follow(directive);
      Tokens words = directiveTokens(directive);
      if (words.empty() || !(words[0].text.starts_with("if") || words[0].text.starts_with("elif")))
        continue;
      for (const Token& word : std::span(words).subspan(1))
        if (word.isWord())
          names.insert(word.text);
    }
  };
  scan(unit.source);
  for (const capture::Header& header : unit.headers)
    scan(header.text);
  std::erase_if(names, [&](const std::string& name) {
    return name == "defined" || name.starts_with("__has_") || name == "__LINE__" || definitions.contains(name);
  });
  return names;
}

} // namespace clarify::record
