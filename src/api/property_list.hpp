#pragma once

#include "api/call.hpp"

#include <vector>

namespace clarify::api {

/// Visits each name and value of a list that ends in 0, and gives a copy of the whole. `visit` returns whether it knows
/// the name. `code` is the error for an unknown or repeated one.
template <class Property, class Visit>
std::vector<Property> readProperties(const Property* list, cl_int code, Visit visit) {
  if (!list)
    return {};
  std::size_t end = 0;
  for (; list[end] != 0; end += 2) {
    for (std::size_t earlier = 0; earlier < end; earlier += 2)
      require(list[earlier] != list[end], code, "properties has the name {:#x} twice", list[end]);
    require(visit(list[end], list[end + 1]), code, "properties[{}] is {:#x}, which is not a supported name", end,
            list[end]);
  }
  return {list, list + end + 1};
}

} // namespace clarify::api
