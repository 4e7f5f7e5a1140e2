#include "diagnose/reduce/parameters.hpp"

#include "diagnose/reduce/syntax.hpp"
#include "diagnose/scalar.hpp"

#include <CL/cl.h>

#include <algorithm>

namespace clarify::reduce {
namespace {

using compiler::ScalarType;
using enum ScalarType::Kind;

constexpr auto scalarTypes = std::to_array<ScalarType>({{Signed, 1},
                                                        {Signed, 2},
                                                        {Signed, 4},
                                                        {Signed, 8},
                                                        {Unsigned, 1},
                                                        {Unsigned, 2},
                                                        {Unsigned, 4},
                                                        {Unsigned, 8},
                                                        {Float, 2},
                                                        {Float, 4},
                                                        {Float, 8}});

/// What each `typedef` and `#define` stands for.
using Aliases = std::map<std::string, Tokens>;

Aliases aliasesIn(const Syntax& syntax) {
  Aliases aliases;
  for (const Statement& statement : syntax.topLevel()) {
    Span span = statement.span;
    if (Tokens words = directiveTokens(syntax[span.begin]); words.size() > 2 && words[0] == "define")
      aliases[words[1].text].assign(words.begin() + 2, words.end());
    else if (syntax[span.begin] == "typedef" && span.size() > 3 && syntax.find(span, {"{"}) == span.end)
      aliases[syntax[span.end - 2].text] = syntax.copy({span.begin + 1, span.end - 2});
  }
  return aliases;
}

/// Each alias is followed once at most, which ends any cycle.
std::optional<ScalarType> typeIn(Tokens tokens, Aliases aliases) {
  bool isUnsigned = false;
  for (std::size_t at = 0; at < tokens.size(); at++) {
    std::string word = tokens[at].text;
    isUnsigned = isUnsigned || word == "unsigned";
    if (auto alias = aliases.extract(word))
      std::ranges::move(alias.mapped(), std::back_inserter(tokens));
    word.erase(word.find_last_not_of("0123456789") + 1);
    for (ScalarType type : scalarTypes)
      if (word == diagnose::nameOf(type))
        return ScalarType{isUnsigned ? Unsigned : type.kind, type.sizeBytes};
  }
  return isUnsigned ? std::optional(ScalarType{Unsigned, 4}) : std::nullopt;
}

ScalarType channelTypeOf(const capture::Image& image) {
  switch (image.channelType) {
  case CL_FLOAT: return {Float, 4};
  case CL_SIGNED_INT32: return {Signed, 4};
  case CL_UNSIGNED_INT32: return {Unsigned, 4};
  case CL_SIGNED_INT16:
  case CL_SNORM_INT16: return {Signed, 2};
  case CL_HALF_FLOAT:
  case CL_UNSIGNED_INT16:
  case CL_UNORM_INT16: return {Unsigned, 2};
  default: return {Unsigned, 1};
  }
}

ScalarType declaredTypeOf(const diagnose::Command& command, const std::vector<Parameter>& parameters,
                          capture::Id root) {
  for (std::size_t index = 0; index < parameters.size(); index++)
    if (capture::Id named = command.launch()->arguments[index].memory;
        named != 0 && capture::rootOf(command.memory.at(named)) == root && parameters[index].type)
      return *parameters[index].type;
  for (const auto& [id, memory] : command.memory)
    if (memory.image && (capture::rootOf(memory) == root || command.transfer() != nullptr))
      return channelTypeOf(*memory.image);
  return {Unsigned, command.launch() != nullptr ? std::uint8_t{4} : std::uint8_t{1}};
}

} // namespace

std::vector<Parameter> parametersOf(const diagnose::Command& command) {
  const capture::Launch* launch = command.launch();
  if (launch == nullptr)
    return {};
  std::vector<Parameter> parameters(launch->arguments.size());
  for (const capture::Unit& unit : command.program->units) {
    Syntax syntax(unit.source);
    const Statement* kernel = syntax.function(launch->kernel);
    std::vector<Span> parts = syntax.split(kernel != nullptr ? kernel->head : Span());
    Aliases aliases = aliasesIn(syntax);
    for (std::size_t index = 0; index < parts.size() && parts.size() == parameters.size(); index++)
      if (std::optional<Declarator> declarator = syntax.declarator(parts[index]))
        parameters[index] = {syntax[declarator->name].text,
                             typeIn(syntax.copy({parts[index].begin, declarator->name}), aliases)};
  }
  return parameters;
}

ScalarType storedAs(ScalarType type, std::uint64_t sizeBytes) {
  if (type == ScalarType{Float, 2})
    type.kind = Unsigned;
  return sizeBytes % type.sizeBytes == 0 ? type : ScalarType();
}

ScalarType elementTypeOf(const diagnose::Command& command, const std::vector<Parameter>& parameters, capture::Id root) {
  return storedAs(declaredTypeOf(command, parameters, root),
                  root != 0 ? command.memory.at(root).sizeBytes : command.begin.host.sizeBytes());
}

} // namespace clarify::reduce
