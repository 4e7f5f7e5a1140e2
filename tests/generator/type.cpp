#include "generator/type.hpp"

#include <bit>
#include <limits>

namespace clarify::generator {
namespace {

using fmt::format;

std::uint64_t randomIntegerBits(Random& random, Type type) {
  std::uint64_t signBit = std::uint64_t{1} << (8 * type.elementBytes - 1);
  return random.choose<std::uint64_t>({
      {5, [&] { return random.below(16); }},
      {1, [&] { return -random.below(8); }},
      {3, [&] { return random.bits(); }},
      {1, [&] { return signBit - random.below(2); }},
  });
}

double randomFinite(Random& random) {
  return random.percent(50) ? random.between(-32, 32) / 4.0 : random.between(-100000, 100000) / 997.0;
}

std::uint64_t randomFloatingBits(Random& random, Type type) {
  using Limits = std::numeric_limits<double>;
  double value = random.percent(97) ? randomFinite(random)
                                    : random.pick({-0.0, 1e30, -1e-40, Limits::infinity(), Limits::quiet_NaN()});
  return type.elementBytes == 8 ? std::bit_cast<std::uint64_t>(value)
                                : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

std::string swizzle(Random& random, const std::string& value, int fromWidth, int toWidth) {
  if (fromWidth == 2 * toWidth && random.percent(50))
    return format("({}).{}", value, random.pick({"lo", "hi", "even", "odd"}));
  std::string components;
  for (int i = 0; i < toWidth; ++i)
    components += format("{:x}", random.below(fromWidth));
  return format("({}).s{}", value, components);
}

std::string convertElements(const std::string& value, Type from, Type to) {
  if (from == to)
    return value;
  if (from.isFloating() && !to.isFloating())
    return format("convert_{}_sat({})", to, value);
  return to.isVector() ? format("convert_{}({})", to, value) : format("({}){}", to, value);
}

} // namespace

std::string Type::name() const {
  constexpr const char* integers[] = {"char", "short", "int", "long"};
  std::string text = kind == Kind::Unsigned ? "u" : "";
  if (isFloating())
    text += elementBytes == 4 ? "float" : "double";
  else
    text += integers[std::countr_zero(static_cast<unsigned>(elementBytes))];
  return isVector() ? text + std::to_string(width) : text;
}

Type randomScalarType(Random& random) {
  if (random.percent(25))
    return {Type::Kind::Floating, random.pick({4, 4, 8})};
  return {random.pick({Type::Kind::Signed, Type::Kind::Unsigned}), random.pick({1, 2, 4, 4, 4, 8})};
}

int randomVectorWidth(Random& random) {
  return random.percent(90) ? random.pick({2, 2, 3, 4, 4}) : random.pick({8, 8, 16});
}

std::string randomBytes(Random& random, Type type, int count) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes;
  for (int i = 0; i < count * type.storedWidth(); ++i) {
    std::uint64_t bits = type.isFloating() ? randomFloatingBits(random, type) : randomIntegerBits(random, type);
    bytes.append(reinterpret_cast<const char*>(&bits), type.elementBytes);
  }
  return bytes;
}

std::string randomLiteral(Random& random, Type type) {
  if (type.isVector()) {
    std::string components = randomLiteral(random, type.element());
    for (int i = random.percent(50) ? 1 : type.width; i < type.width; ++i)
      components += ", " + randomLiteral(random, type.element());
    return format("(({})({}))", type, components);
  }
  if (type.isFloating())
    return format("({:.4f}{})", randomFinite(random), type.elementBytes == 4 ? "f" : "");
  std::uint64_t bits = randomIntegerBits(random, type) & (~std::uint64_t{0} >> (64 - 8 * type.elementBytes));
  if (type == uintType)
    return format("{}u", bits);
  if (bits < 128)
    return type == intType ? format("{}", bits) : format("({}){}", type, bits);
  return format("({}){:#x}", type, bits);
}

std::string convert(Random& random, const std::string& value, Type from, Type to) {
  if (from.width == to.width)
    return convertElements(value, from, to);
  if (!from.isVector())
    return format("(({})({}))", to, convertElements(value, from, to.element()));
  return convertElements(swizzle(random, value, from.width, to.width), from.withWidth(to.width), to);
}

} // namespace clarify::generator
