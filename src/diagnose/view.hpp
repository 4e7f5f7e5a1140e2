#pragma once

#include "capture/layout.hpp"
#include "compiler/probe.hpp"

#include <CL/cl.h>

namespace clarify::diagnose {

using capture::Size3;

/// Some of a root's bytes, or of the host's, seen as an array of elements.
struct View {
  std::string name;     ///< "argument 2 `out`"
  capture::Id root = 0; ///< 0 for the host.
  /// Where the rows lie. An element is at a multiple of its size in one, and the last of a row may be cut short.
  capture::Rows rows;
  compiler::ElementType element;
  Size3 extent{}; ///< In elements, to draw it by. Its volume is that of the rows.
  const char* noun = "element";

  /// One row.
  static View ofBytes(std::string name, capture::Id root, std::uint64_t start, std::uint64_t sizeBytes,
                      compiler::ElementType element = {});
  static View ofRows(std::string name, capture::Id root, const capture::Rows& rows, compiler::ElementType element);
  /// For an image in a format that `isKnownFormat`.
  static View ofPixels(std::string name, capture::Id root, const capture::Rows& rows, const capture::Image& image);

  struct Position {
    std::uint64_t element; ///< Counted along the rows.
    const compiler::Field* field;
    std::uint64_t index; ///< In the field.
  };
  /// Of a scalar's first byte, counted as `rows.start` is.
  Position locate(std::uint64_t offsetBytes) const;
  /// "[17].x", or "(3, 5).r"
  std::string spell(const Position& position) const;
};

cl_image_format formatOf(const capture::Image& image);
bool isKnownFormat(const capture::Image& image);
/// Of the whole of an image.
capture::Rows rowsOf(const capture::Memory& image);

} // namespace clarify::diagnose
