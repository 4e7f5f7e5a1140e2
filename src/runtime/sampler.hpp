#pragma once

#include "builtins/image_view.h"
#include "runtime/context.hpp"

namespace clarify::runtime {

struct SamplerModes {
  bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;

  /// SamplerBits, whose addressing modes are in the order of the API's.
  std::uint32_t bits() const {
    return (normalized ? SamplerNormalized : 0) | (addressing - CL_ADDRESS_NONE) * SamplerAddressClampToEdge |
           (filter == CL_FILTER_LINEAR ? SamplerFilterLinear : SamplerFilterNearest);
  }
};

class Sampler final : public ContextObject {
public:
  Sampler(Context& context, SamplerModes modes, std::vector<cl_sampler_properties> properties)
      : ContextObject(ObjectKind::Sampler, context), modes_(modes), properties_(std::move(properties)) {}

  const SamplerModes& modes() const { return modes_; }
  const std::vector<cl_sampler_properties>& properties() const { return properties_; }

private:
  SamplerModes modes_;
  std::vector<cl_sampler_properties> properties_;
};

} // namespace clarify::runtime
