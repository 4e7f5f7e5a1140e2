#include "diagnose/reduce/directives.hpp"

#include "diagnose/reduce/layout.hpp"
#include "support/definitions.hpp"
#include "support/option_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace clarify::reduce {
namespace {

constexpr std::size_t mostTokens = 10'000'000;
constexpr std::size_t deepestInclude = 200;

enum class Conditional : std::uint8_t { None, If, Else, End };

Conditional conditionalOf(const Token& token) {
  Tokens words = directiveTokens(token);
  if (words.empty())
    return Conditional::None;
  if (words[0].isAnyOf({"if", "ifdef", "ifndef"}))
    return Conditional::If;
  if (words[0].isAnyOf({"elif", "elifdef", "elifndef", "else"}))
    return Conditional::Else;
  return words[0] == "endif" ? Conditional::End : Conditional::None;
}

bool isDirective(const Token& token, std::string_view first, std::string_view second = {}) {
  Tokens words = directiveTokens(token);
  return words.size() > 1 && words[0] == first && (second.empty() || words[1] == second);
}

/// `#ifndef X`, `#define X`, and at the very end their `#endif`.
bool hasGuard(const Tokens& tokens) {
  if (tokens.size() < 3 || !isDirective(tokens[0], "ifndef") ||
      !isDirective(tokens[1], "define", directiveTokens(tokens[0])[1].text))
    return false;
  int depth = 0;
  auto closing = std::ranges::find_if(tokens, [&](const Token& token) {
    Conditional kind = conditionalOf(token);
    depth += int{kind == Conditional::If} - int{kind == Conditional::End};
    return depth == 0;
  });
  return closing == tokens.end() - 1;
}

class HeaderInliner {
public:
  explicit HeaderInliner(const capture::Unit& unit) : headers_(unit.headers), definitions_(unit.options) {}

  /// `conditions` counts the `#if` groups around the text, other than guards.
  void add(const Tokens& tokens, const capture::Header* file, int conditions) {
    for (const Token& token : tokens) {
      Conditional kind = conditionalOf(token);
      conditions += int{kind == Conditional::If} - int{kind == Conditional::End};
      definitions_.follow(token);
      if (const capture::Header* header = includedBy(token, file))
        addHeader(*header, conditions);
      else
        result.push_back(token);
    }
  }

  Tokens result;

private:
  void addHeader(const capture::Header& header, int conditions) {
    if (surelyIncluded_.contains(header.text) || std::ranges::find(open_, &header) != open_.end())
      return;
    Tokens tokens = tokenize(header.text);
    work_ += tokens.size() + 1;
    if (work_ > mostTokens || open_.size() > deepestInclude)
      throw std::runtime_error("the program's headers include each other too often to be put into one file");
    if (std::erase_if(tokens, [](const Token& token) { return isDirective(token, "pragma", "once"); }) != 0) {
      std::size_t first = std::ranges::find(headers_, header.text, &capture::Header::text) - headers_.begin();
      tokens =
          tokenize(fmt::format("#ifndef HEADER_{0}_ONCE\n#define HEADER_{0}_ONCE\n{1}#endif\n", first, layOut(tokens)));
    }
    bool guarded = hasGuard(tokens);
    if (guarded && conditions == 0)
      surelyIncluded_.insert(header.text);
    open_.push_back(&header);
    add(tokens, &header, conditions - int{guarded});
    open_.pop_back();
  }

  /// A header beside the including file comes first.
  const capture::Header* includedBy(const Token& token, const capture::Header* includer) const {
    namespace fs = std::filesystem;
    std::string name = definitions_.fileIncludedBy(token);
    const capture::Header* first = nullptr;
    for (const capture::Header& header : headers_) {
      if (name.empty() || header.name != name)
        continue;
      if (includer != nullptr && (fs::path(includer->path).parent_path() / name).lexically_normal() ==
                                     fs::path(header.path).lexically_normal())
        return &header;
      first = first != nullptr ? first : &header;
    }
    return first;
  }

  const std::vector<capture::Header>& headers_;
  Definitions definitions_;
  std::vector<const capture::Header*> open_;
  std::set<std::string_view> surelyIncluded_;
  std::size_t work_ = 0;
};

} // namespace

capture::Unit withHeadersInlined(capture::Unit unit) {
  takeOptions(unit.options, "-I");
  if (!unit.headers.empty()) {
    HeaderInliner inliner(unit);
    inliner.add(tokenize(unit.source), nullptr, 0);
    unit.source = layOut(inliner.result);
  }
  unit.headers.clear();
  return unit;
}

capture::Unit withOptionsAsDirectives(capture::Unit unit) {
  std::string directives;
  for (std::string& definition : takeOptions(unit.options, "-D")) {
    std::size_t equals = definition.find('=');
    directives += fmt::format("#define {} {}\n", definition.substr(0, equals),
                              equals != std::string::npos ? definition.substr(equals + 1) : "1");
  }
  unit.source = directives + layOut(tokenize(unit.source));
  return unit;
}

ArmProbe probeArms(std::string_view source) {
  ArmProbe probe;
  std::string stores;
  for (const Token& token : tokenize(source)) {
    if (token.kind == Token::Kind::Directive)
      probe.source += token.text + '\n';
    if (Conditional kind = conditionalOf(token); kind == Conditional::If || kind == Conditional::Else) {
      probe.source += fmt::format("#define clarify_arm_{}\n", probe.arms);
      stores += fmt::format("#ifdef clarify_arm_{0}\nclarify_taken[{0}] = 1;\n#endif\n", probe.arms++);
    }
  }
  probe.source +=
      fmt::format("__kernel void {}(__global unsigned char* clarify_taken) {{\n{}}}\n", ArmProbe::kernel, stores);
  return probe;
}

std::string withOnlyTakenArms(std::string_view source, std::span<const std::byte> taken) {
  Tokens kept;
  std::vector<bool> isTaken = {true};
  std::size_t arm = 0;
  for (Token& token : tokenize(source)) {
    Conditional kind = conditionalOf(token);
    if ((kind == Conditional::Else || kind == Conditional::End) && isTaken.size() > 1)
      isTaken.pop_back();
    if (kind == Conditional::If || kind == Conditional::Else)
      isTaken.push_back(taken[arm++] != std::byte{0});
    if (kind == Conditional::None && isTaken.back())
      kept.push_back(std::move(token));
  }
  return layOut(kept);
}

} // namespace clarify::reduce
