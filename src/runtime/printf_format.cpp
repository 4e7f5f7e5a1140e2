#include "runtime/printf_format.hpp"

#include <fmt/format.h>

#include <locale.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string_view>

namespace clarify::runtime {
namespace {

using std::string_view;

/// A wider field or a longer precision is refused, since each work-item's output is held in memory.
constexpr unsigned maxFieldWidth = 1 << 16;

string_view takeAny(string_view& text, string_view characters) {
  const string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(string_view& text, char character) {
  const bool found = text.starts_with(character);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

/// Zero if there are no digits, and the greatest value if there are too many.
unsigned takeNumber(string_view& text) {
  const string_view digits = takeAny(text, "0123456789");
  unsigned value = digits.empty() ? 0 : ~0U;
  std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

struct Argument {
  char kind;
  unsigned elementBytes;
  unsigned count;
  const char* data;

  std::uint64_t bits(unsigned index) const {
    std::uint64_t value = 0;
    std::memcpy(&value, data + std::size_t{index} * elementBytes, std::min<std::size_t>(elementBytes, sizeof value));
    return value;
  }

  std::string describe() const {
    if (kind != 'i' && kind != 'f')
      return kind == 's' ? "a string" : kind == 'p' ? "a pointer to other than constant memory" : "a struct";
    const std::string element =
        fmt::format("{}-bit {}", 8 * elementBytes, kind == 'i' ? "integer" : "floating-point value");
    return count == 1 ? "a " + element : fmt::format("a vector of {} {}s", count, element);
  }
};

class Arguments {
public:
  Arguments(const void* data, string_view layout) : data_(static_cast<const char*>(data)), layout_(layout) {}

  std::optional<Argument> next() {
    if (layout_.empty())
      return std::nullopt;
    Argument argument{.kind = layout_.front(), .data = data_};
    layout_.remove_prefix(1);
    argument.elementBytes = takeNumber(layout_);
    take(layout_, 'x');
    argument.count = takeNumber(layout_);
    take(layout_, ' ');
    data_ += std::size_t{argument.elementBytes} * argument.count;
    return argument;
  }

private:
  const char* data_;
  string_view layout_;
};

/// `%[flags][width][.precision][vn][length]specifier`
struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;
  unsigned count = 1;
  string_view length;
  char specifier = 0;

  bool isOneOf(string_view specifiers) const { return specifiers.find(specifier) != string_view::npos; }

  /// Of an element, as the length modifier gives it.
  unsigned statedBytes() const {
    return length == "hh" ? 1 : length == "h" ? 2 : length == "hl" || length.empty() ? 4 : 8;
  }
};

/// A width or precision: digits, or a `*` that takes an argument.
std::optional<int> takeField(string_view& format, Arguments& arguments) {
  std::int64_t value = 0;
  if (!take(format, '*'))
    value = takeNumber(format);
  else if (const auto argument = arguments.next(); argument && argument->kind == 'i')
    value = static_cast<int>(argument->bits(0));
  else
    return std::nullopt;
  return std::abs(value) <= maxFieldWidth ? std::optional(static_cast<int>(value)) : std::nullopt;
}

std::optional<Conversion> takeConversion(string_view& format, Arguments& arguments) {
  Conversion conversion{.flags = std::string(takeAny(format, "-+ #0"))};
  const std::optional<int> width = takeField(format, arguments);
  const std::optional<int> precision = take(format, '.') ? takeField(format, arguments) : -1;
  if (take(format, 'v'))
    conversion.count = takeNumber(format);
  conversion.length = takeAny(format, "hlztj");
  if (format.empty())
    return std::nullopt;
  conversion.specifier = format.front();
  format.remove_prefix(1);
  if (!width || !precision)
    return std::nullopt;
  conversion.width = *width;
  conversion.precision = *precision;
  return conversion;
}

bool accepts(const Conversion& conversion, const Argument& argument) {
  if (conversion.count != argument.count)
    return false;
  switch (argument.kind) {
  case 'i': return conversion.isOneOf("diouxXc");
  case 'f': return conversion.isOneOf("fFeEgGaA");
  case 's': return conversion.isOneOf("spxX");
  case 'p': return conversion.isOneOf("pxX");
  default: return false;
  }
}

/// A scalar has been promoted, to at least an `int` or to `double`.
bool hasStatedSize(const Conversion& conversion, const Argument& argument) {
  if (argument.count > 1)
    return conversion.length.empty() || conversion.statedBytes() == argument.elementBytes;
  return argument.kind != 'i' || std::max(conversion.statedBytes(), 4U) == argument.elementBytes;
}

/// Appends what C's printf makes of `value`, whatever locale the program has chosen.
template <typename Value> void append(std::string& out, const Conversion& conversion, string_view length, Value value) {
  static const locale_t plainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string format = '%' + conversion.flags + "*.*" + std::string(length) + conversion.specifier;
  const auto print = [&](char* buffer, std::size_t size) {
    return std::max(0, std::snprintf(buffer, size, format.c_str(), conversion.width, conversion.precision, value));
  };
  const std::size_t start = out.size();
  const locale_t programLocale = uselocale(plainLocale);
  out.resize(start + print(nullptr, 0));
  print(out.data() + start, out.size() - start + 1);
  uselocale(programLocale);
}

double decodeFloat(std::uint64_t bits, unsigned bytes) {
  double value = std::bit_cast<double>(bits);
  if (bytes == 2)
    value = static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
  else if (bytes == 4)
    value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  // A NaN's sign is an accident of the processor.
  return std::isnan(value) ? std::fabs(value) : value;
}

void appendInteger(std::string& out, const Conversion& conversion, std::uint64_t bits, unsigned argumentBytes) {
  const bool isUnstated = conversion.length.empty() && conversion.count > 1;
  const unsigned spareBits = 64 - 8 * (isUnstated ? argumentBytes : std::min(conversion.statedBytes(), argumentBytes));
  if (conversion.isOneOf("di"))
    append(out, conversion, "ll", static_cast<long long>(bits << spareBits) >> spareBits);
  else
    append(out, conversion, "ll", static_cast<unsigned long long>(bits << spareBits) >> spareBits);
}

void appendElement(std::string& out, const Conversion& conversion, std::uint64_t bits, const Argument& argument) {
  if (argument.kind == 'f')
    append(out, conversion, "", decodeFloat(bits, argument.elementBytes));
  else if (conversion.specifier == 'c')
    append(out, conversion, "", static_cast<int>(bits));
  else if (conversion.isOneOf("sp"))
    append(out, conversion, "", reinterpret_cast<const char*>(bits));
  else
    appendInteger(out, conversion, bits, argument.elementBytes);
}

struct Outcome {
  bool printed = true;
  std::string problem; ///< What follows the conversion's text in a sentence.
};

/// Takes what follows a `%` from `format`.
Outcome appendConversion(std::string& out, string_view& format, Arguments& arguments) {
  if (take(format, '%')) {
    out += '%';
    return {};
  }
  const std::optional<Conversion> conversion = takeConversion(format, arguments);
  const std::optional<Argument> argument = arguments.next();
  if (!conversion || !conversion->isOneOf("diouxXcfFeEgGaAsp"))
    return {false, "is not a conversion that OpenCL C has"};
  if (!argument)
    return {false, "has no argument"};
  if (!accepts(*conversion, *argument))
    return {false, "cannot print " + argument->describe()};

  for (unsigned i = 0; i < argument->count; ++i) {
    if (i != 0)
      out += ',';
    appendElement(out, *conversion, argument->bits(i), *argument);
  }
  return {true,
          hasStatedSize(*conversion, *argument) ? "" : "has the wrong length modifier for " + argument->describe()};
}

} // namespace

int formatPrintf(std::string& out, const char* format, const void* arguments, const char* layout,
                 std::string* mismatch) {
  if (!format)
    return -1;
  Arguments values(arguments, layout);
  int result = 0;
  string_view rest = format;
  for (std::size_t percent = 0; (percent = rest.find('%')) != string_view::npos;) {
    out += rest.substr(0, percent);
    const string_view start = rest.substr(percent);
    rest.remove_prefix(percent + 1);
    const Outcome outcome = appendConversion(out, rest, values);
    const string_view written = start.substr(0, start.size() - rest.size());
    if (!outcome.printed) {
      out += written;
      result = -1;
    }
    if (mismatch && mismatch->empty() && !outcome.problem.empty())
      *mismatch = fmt::format("`{}` {}", written, outcome.problem);
  }
  out += rest;
  return result;
}

} // namespace clarify::runtime
