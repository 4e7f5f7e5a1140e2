#include "runtime/launch/findings.hpp"

#include <CL/cl.h>
#include <fmt/core.h>

#include <bit>

namespace clarify::runtime {
namespace {

using compiler::Site;

void describeChannelType(const Site& site, std::uint64_t type, const std::string& image, report::Finding& finding) {
  const bool isSigned = type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32;
  const bool isUnsigned = type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32;
  finding.message = fmt::format("`{}` is undefined for the format of image `{}`", site.operation, image);
  finding.locations.front().label = isSigned || isUnsigned
                                        ? fmt::format("its channel type is CL_{}SIGNED_INT{}", isSigned ? "" : "UN",
                                                      8 << (type - (isSigned ? CL_SIGNED_INT8 : CL_UNSIGNED_INT8)))
                                        : "its channels are normalised or floating-point values";
  finding.advice =
      fmt::format("use {}_image{}, or create the image with another channel type", site.writes ? "write" : "read",
                  isSigned     ? "i"
                  : isUnsigned ? "ui"
                               : "f");
}

void describeSampler(const Site& site, std::uint64_t sampler, report::Finding& finding) {
  const bool normalized = (sampler & SamplerNormalized) != 0;
  const bool repeats = (sampler & SamplerAddressMask) >= SamplerAddressRepeat;
  std::string& label = finding.locations.front().label;
  finding.message = fmt::format("`{}` is undefined with this sampler", site.operation);
  if (site.operandType == "int") {
    label = fmt::format("the coordinates are integers, but the sampler {}", repeats      ? "repeats"
                                                                            : normalized ? "is normalised"
                                                                                         : "is linear");
    finding.advice = "give floating-point coordinates, or use CLK_NORMALIZED_COORDS_FALSE and CLK_FILTER_NEAREST, with "
                     "CLK_ADDRESS_CLAMP_TO_EDGE, CLK_ADDRESS_CLAMP or CLK_ADDRESS_NONE";
  } else if (repeats && !normalized) {
    label = "the sampler repeats, but its coordinates are not normalised";
    finding.advice = "use CLK_NORMALIZED_COORDS_TRUE, or another addressing mode";
  } else {
    label = "the sampler is linear, but integers cannot be filtered";
    finding.advice = "use CLK_FILTER_NEAREST, or a normalised channel type with read_imagef";
  }
}

void describeCoordinate(const Site& site, const SiteFailures& failures, const std::string& image,
                        report::Finding& finding) {
  const bool isInteger = site.operandType == "int";
  const std::string coordinate =
      isInteger ? fmt::format("{}", static_cast<std::int32_t>(failures.value))
                : fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(failures.detail)));
  finding.message = fmt::format("{} outside image `{}`", site.writes ? "write" : "read", image);
  finding.locations.front().label = fmt::format("{} is {}, but that dimension of `{}` has {}", site.operation,
                                                coordinate, image, isInteger ? failures.detail : failures.detail >> 32);
  finding.advice = fmt::format("test the coordinates against the image's size{}",
                               site.writes ? "" : ", or read through a sampler with CLK_ADDRESS_CLAMP_TO_EDGE");
}

} // namespace

report::Finding describeImageFault(const FaultContext& context, const Site& site, const SiteFailures& failures) {
  const std::vector<compiler::Parameter>& parameters = context.kernel().parameters;
  const std::string& image = parameters[site.object].name;
  report::Finding finding = context.finding(Check::ImageAccess, site, failures, "access");
  if (site.kind == Site::Kind::ImageType) {
    describeChannelType(site, failures.detail, image, finding);
  } else if (site.kind == Site::Kind::ImageSampler) {
    describeSampler(site, failures.detail, finding);
  } else if (site.kind == Site::Kind::ImageBounds) {
    finding.check = Check::OutOfBounds;
    describeCoordinate(site, failures, image, finding);
  } else {
    finding.check = Check::Aliasing;
    finding.message =
        fmt::format("one image is read as `{}` and written as `{}`", parameters[failures.detail].name, image);
    finding.advice = "write to a second image, or use a single read_write argument";
  }
  return finding;
}

} // namespace clarify::runtime
