#include "report/option_values.hpp"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

namespace clarify::report {

std::vector<std::string> splitAt(char separator, std::string_view text) {
  std::vector<std::string> parts(1);
  for (char character : text) {
    if (character == separator)
      parts.emplace_back();
    else
      parts.back() += character;
  }
  return parts;
}

std::uint64_t parseNumber(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  auto parsed = std::from_chars(text.begin(), text.end(), number);
  if (parsed.ec != std::errc{} || parsed.ptr != text.end() || number < least || number > most)
    throw std::invalid_argument(fmt::format("`{}` is not a number from {} {}", text, least,
                                            most == UINT64_MAX ? "up" : fmt::format("to {}", most)));
  return number;
}

} // namespace clarify::report
