#pragma once

#include <cereal/archives/binary.hpp>

#include <sstream>
#include <string>

/// A value as bytes, for this build of Clarify alone to read.
namespace clarify {

std::string toBytes(const auto& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <class T> T fromBytes(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  T value;
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

} // namespace clarify
