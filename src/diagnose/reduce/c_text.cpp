#include "diagnose/reduce/c_text.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace clarify::reduce {
namespace {

using compiler::ScalarType;

constexpr std::size_t lineWidth = 100;
/// Compilers take far longer over a list of numbers than over a string of the same bytes.
constexpr std::size_t mostListedElements = 1 << 16;

using Names = std::initializer_list<std::pair<std::uint64_t, std::string_view>>;

#define NAMED(constant) {constant, #constant}
const Names memoryFlags = {NAMED(CL_MEM_READ_WRITE),    NAMED(CL_MEM_WRITE_ONLY),
                           NAMED(CL_MEM_READ_ONLY),     NAMED(CL_MEM_ALLOC_HOST_PTR),
                           NAMED(CL_MEM_COPY_HOST_PTR), NAMED(CL_MEM_SVM_FINE_GRAIN_BUFFER),
                           NAMED(CL_MEM_SVM_ATOMICS)};
// clang-format off
const Names enumerators = {
    NAMED(CL_R), NAMED(CL_A), NAMED(CL_RG), NAMED(CL_RA), NAMED(CL_RGB), NAMED(CL_RGBA), NAMED(CL_BGRA), NAMED(CL_ARGB),
    NAMED(CL_INTENSITY), NAMED(CL_LUMINANCE), NAMED(CL_DEPTH), NAMED(CL_sRGBA), NAMED(CL_sBGRA), NAMED(CL_ABGR),
    NAMED(CL_SNORM_INT8), NAMED(CL_SNORM_INT16), NAMED(CL_UNORM_INT8), NAMED(CL_UNORM_INT16),
    NAMED(CL_UNORM_SHORT_565), NAMED(CL_UNORM_SHORT_555), NAMED(CL_UNORM_INT_101010),
    NAMED(CL_SIGNED_INT8), NAMED(CL_SIGNED_INT16), NAMED(CL_SIGNED_INT32), NAMED(CL_UNSIGNED_INT8),
    NAMED(CL_UNSIGNED_INT16), NAMED(CL_UNSIGNED_INT32), NAMED(CL_HALF_FLOAT), NAMED(CL_FLOAT),
    NAMED(CL_MEM_OBJECT_IMAGE1D), NAMED(CL_MEM_OBJECT_IMAGE1D_ARRAY), NAMED(CL_MEM_OBJECT_IMAGE1D_BUFFER),
    NAMED(CL_MEM_OBJECT_IMAGE2D), NAMED(CL_MEM_OBJECT_IMAGE2D_ARRAY), NAMED(CL_MEM_OBJECT_IMAGE3D),
    NAMED(CL_ADDRESS_NONE), NAMED(CL_ADDRESS_CLAMP_TO_EDGE), NAMED(CL_ADDRESS_CLAMP), NAMED(CL_ADDRESS_REPEAT),
    NAMED(CL_ADDRESS_MIRRORED_REPEAT), NAMED(CL_FILTER_NEAREST), NAMED(CL_FILTER_LINEAR)};
// clang-format on
#undef NAMED

/// A NaN's payload has no spelling in C.
bool hasNan(const Elements& elements) {
  for (std::size_t index = 0; elements.type().isFloat() && index < elements.size(); index++)
    if (std::isnan(elements[index].value()))
      return true;
  return false;
}

std::string listOf(const Elements& elements, std::size_t leadingZeros) {
  auto [first, last] = elements.nonZeroRange();
  constexpr std::size_t fewZeros = 4;
  first = first <= fewZeros ? 0 : first;
  std::string list = first + leadingZeros != 0 ? fmt::format("[{}] = ", first + leadingZeros) : "";
  std::size_t column = lineWidth / 2;
  for (std::size_t index = first; index < last; index++) {
    std::string number = cNumber(elements[index]);
    bool wraps = column + number.size() > lineWidth;
    list += (index == first ? "" : wraps ? ",\n    " : ", ") + number;
    column = (wraps ? 4 : column) + number.size() + 2;
  }
  return last == 0 ? "0" : list;
}

} // namespace

std::string cString(std::string_view text) {
  std::string literal = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) // "??/" is a backslash.
      literal += {'\\', c};
    else if (c == '\n')
      literal += "\\n";
    else if (c < ' ' || c > '~')
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    else
      literal += c;
  }
  return literal + '"';
}

std::string cLines(std::string_view text) {
  constexpr std::size_t longestPiece = 200;
  std::string lines;
  do {
    std::size_t length = std::min({text.find('\n'), longestPiece, text.size()}) + 1;
    lines += "\n    " + cString(text.substr(0, length));
    text.remove_prefix(std::min(length, text.size()));
  } while (!text.empty());
  return lines;
}

std::string cType(ScalarType type) { return fmt::format("cl_{}", diagnose::nameOf(type)); }

std::string cNumber(diagnose::Scalar scalar) {
  auto [type, bits] = scalar;
  std::string text = scalar.spell();
  // The literal without its sign would be unsigned.
  if (text == std::to_string(INT64_MIN))
    return "CL_LONG_MIN";
  if (!type.isFloat())
    return type.kind == ScalarType::Kind::Unsigned && bits > INT32_MAX ? fmt::format("{:#x}", bits) : text;
  if (double value = scalar.value(); !std::isfinite(value))
    return std::isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
  return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") +
         (type.sizeBytes < sizeof(double) ? "f" : "");
}

CArray cArray(std::string_view name, Elements elements, std::size_t leadingZeros) {
  if (hasNan(elements))
    elements = {elements.bytes(), {ScalarType::Kind::Unsigned, elements.type().sizeBytes}};
  std::string declaration =
      fmt::format("static {} {}[{}]", cType(elements.type()), name, leadingZeros + elements.size());
  std::string start = leadingZeros != 0 ? fmt::format("{} + ", leadingZeros) : "";
  auto [first, last] = elements.nonZeroRange();
  if (constexpr std::size_t few = 8; elements.size() > few && elements.isCounting())
    return {declaration + ";",
            fmt::format("for (size_t i = 0; i < {}; i++) {}[{}i] = i + 1;", elements.size(), name, start)};
  if (last - first <= mostListedElements)
    return {fmt::format("{} = {{{}}};", declaration, listOf(elements, leadingZeros))};
  std::string_view bytes(reinterpret_cast<const char*>(elements.bytes().data()), last * elements.type().sizeBytes);
  return {fmt::format("{};\nstatic const char bytes_of_{}[] ={};", declaration, name, cLines(bytes)),
          fmt::format("memcpy({0}{1}, bytes_of_{1}, {2});", start, name, bytes.size())};
}

std::string cMemoryFlags(std::uint64_t flags) {
  std::vector<std::string_view> names;
  for (auto [flag, name] : memoryFlags)
    if ((flags & flag) != 0)
      names.push_back(name);
  return names.empty() ? "0" : fmt::to_string(fmt::join(names, " | "));
}

std::string cEnumerator(std::uint32_t value) {
  const auto* found = std::ranges::find(enumerators, value, [](const auto& entry) { return entry.first; });
  return found != enumerators.end() ? std::string(found->second) : fmt::format("{:#x}", value);
}

} // namespace clarify::reduce
