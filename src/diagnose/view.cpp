#include "diagnose/view.hpp"

#include "diagnose/scalar.hpp"
#include "runtime/pixel_format.hpp"
#include "support/rounding.hpp"

#include <fmt/core.h>

namespace clarify::diagnose {
namespace {

compiler::ElementType pixelType(const capture::Image& image) {
  using enum runtime::Channels::Encoding;
  const runtime::Channels channels = runtime::channelsOf(formatOf(image));
  const ScalarType type{channels.encoding == Float                                  ? ScalarType::Kind::Float
                        : channels.encoding == Signed || channels.encoding == Snorm ? ScalarType::Kind::Signed
                                                                                    : ScalarType::Kind::Unsigned,
                        static_cast<std::uint8_t>(channels.sizeBytes)};
  compiler::ElementType pixel{fmt::format("{} {}", channels.names, nameOf(type)), image.pixelBytes, {}};
  if (channels.encoding == Packed)
    pixel.fields.push_back({.type = type});
  else
    for (const char name : channels.names)
      pixel.fields.push_back({{'.', name}, pixel.fields.size() * type.sizeBytes, type});
  return pixel;
}

std::uint64_t elementsInARow(const View& view) { return ceilDivide(view.rows.rowBytes, view.element.sizeBytes); }

} // namespace

View View::ofBytes(std::string name, capture::Id root, std::uint64_t start, std::uint64_t sizeBytes,
                   compiler::ElementType element) {
  return ofRows(std::move(name), root, {start, sizeBytes, 1, 1, sizeBytes, sizeBytes}, std::move(element));
}

View View::ofRows(std::string name, capture::Id root, const capture::Rows& rows, compiler::ElementType element) {
  View view{std::move(name), root, rows, std::move(element)};
  view.extent = {elementsInARow(view), rows.rows, rows.slices};
  view.noun = view.element.name == "byte" ? "byte" : "element";
  return view;
}

View View::ofPixels(std::string name, capture::Id root, const capture::Rows& rows, const capture::Image& image) {
  View view = ofRows(std::move(name), root, rows, pixelType(image));
  view.noun = "pixel";
  return view;
}

View::Position View::locate(std::uint64_t offsetBytes) const {
  std::uint64_t inRow = offsetBytes - rows.start;
  std::uint64_t row = 0;
  if (inRow >= rows.rowBytes) {
    row = inRow / rows.slicePitch * rows.rows + inRow % rows.slicePitch / rows.rowPitch;
    inRow = inRow % rows.slicePitch % rows.rowPitch;
  }
  const std::uint64_t inElement = inRow % element.sizeBytes;
  const compiler::Field& field =
      *(std::ranges::upper_bound(element.fields, inElement, {}, &compiler::Field::offsetBytes) - 1);
  return {row * elementsInARow(*this) + inRow / element.sizeBytes, &field,
          (inElement - field.offsetBytes) / field.type.sizeBytes};
}

std::string View::spell(const Position& position) const {
  const std::uint64_t x = position.element % extent[0];
  const std::uint64_t row = position.element / extent[0];
  const bool hasRows = rows.rows * rows.slices > 1;
  const std::string place = !hasRows        ? fmt::format("[{}]", position.element)
                            : extent[2] > 1 ? fmt::format("({}, {}, {})", x, row % extent[1], row / extent[1])
                                            : fmt::format("({}, {})", x, row);
  return place + position.field->name + (position.field->count > 1 ? fmt::format("[{}]", position.index) : "");
}

cl_image_format formatOf(const capture::Image& image) { return {image.channelOrder, image.channelType}; }

bool isKnownFormat(const capture::Image& image) {
  const cl_image_format format = formatOf(image);
  return runtime::isValidFormat(format) && runtime::isSupportedFormat(format, image.type, CL_MEM_READ_ONLY) &&
         runtime::pixelSize(format) == image.pixelBytes;
}

capture::Rows rowsOf(const capture::Memory& image) {
  const Size3& extent = image.image->extent;
  const std::uint64_t rowBytes = extent[0] * image.image->pixelBytes;
  const std::uint64_t rowPitch = std::max(rowBytes, image.image->rowPitch);
  return {image.offsetBytes, rowBytes, extent[1], extent[2], rowPitch, rowPitch * extent[1]};
}

} // namespace clarify::diagnose
