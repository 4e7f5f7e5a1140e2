#include "compiler/probes/disturb_images.hpp"

#include "builtins/image_view.h"
#include "compiler/library/signature.hpp"
#include "compiler/probes/stores.hpp"

#include <CL/cl.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr double coordinateTexels = 1.0 / 512;
/// NVIDIA's linear filter also rounds each texel's weight to 8 bits. That errs even where the image has no slope, which
/// only a greater step imitates. The specification gives the filter no bound.
constexpr double weightTexels = 1.0 / 128;
constexpr double wildTexels = 1.0 / 64;
constexpr float conversionUlps = 3;
constexpr float filterUlps = 512;
constexpr double filterAbsolute = 0x1p-17;
constexpr float srgbUlps = 8192;
/// Beyond the half step of rounding.
constexpr double roundingSteps = 0.05;

/// "ocl_image2d_array"
std::string imageTypeOf(const CallInst& call) {
  return parseSignature(call.getCalledOperand()->getName()).parameters.front().element;
}

Value* query(Noise& noise, const CallInst& call, StringRef what) {
  const std::string type = imageTypeOf(call);
  return callBuiltIn(noise, noise.getInt32Ty(), ("get_image_" + what).str(), std::to_string(type.size()) + type,
                     call.getArgOperand(0));
}

bool hasSampler(const CallInst& read) { return read.arg_size() >= 3; }

Value* samplerHas(Noise& noise, const CallInst& read, SamplerBits bit) {
  return hasSampler(read) ? noise.CreateIsNotNull(noise.CreateAnd(read.getArgOperand(1), bit)) : noise.getFalse();
}

} // namespace

void disturbCoordinates(Noise& noise, CallInst& read) {
  if (!hasSampler(read) || !read.getArgOperand(2)->getType()->isFPOrFPVectorTy())
    return;
  Value* coordinates = read.getArgOperand(2);
  Value* normalized = samplerHas(noise, read, SamplerNormalized);
  Value* zero = Constant::getNullValue(coordinates->getType());
  Value* linear = samplerHas(noise, read, SamplerFilterLinear);
  Value* share = ConstantFP::get(noise.getFloatTy(), coordinateTexels);
  for (const auto& [mode, texels] : {std::pair(Disturbance::Snap, weightTexels), {Disturbance::Wild, wildTexels}})
    share =
        noise.CreateSelect(noise.CreateAnd(linear, noise.isOn(mode)), ConstantFP::get(share->getType(), texels), share);
  Value* bound = zero;
  const int dimensions = imageTypeOf(read)[std::string_view("ocl_image").size()] - '0';
  for (int d = 0; d < dimensions; ++d) {
    Value* size = noise.CreateSIToFP(query(noise, read, std::array{"width", "height", "depth"}[d]), noise.getFloatTy());
    Value* part = noise.CreateSelect(normalized, noise.CreateFDiv(share, size), share);
    bound = bound->getType()->isVectorTy() ? noise.CreateInsertElement(bound, part, d) : part;
  }
  bound = noise.CreateFAdd(bound, noise.ulpsOf(coordinates, 1));
  Value* isInexact = noise.CreateOr(normalized, linear);
  read.setArgOperand(2, noise.move(coordinates, noise.CreateSelect(isInexact, bound, zero)));
}

Value* disturbTexel(Noise& noise, CallInst& read) {
  Value* filtered = noise.CreateFAdd(noise.ulpsOf(&read, filterUlps), ConstantFP::get(read.getType(), filterAbsolute));
  Value* bound =
      noise.CreateSelect(samplerHas(noise, read, SamplerFilterLinear), filtered, noise.ulpsOf(&read, conversionUlps));
  Value* order = noise.CreateSub(query(noise, read, "channel_order"), noise.getInt32(CL_sRGB));
  Value* isSrgb = noise.CreateICmpULE(order, noise.getInt32(CL_sBGRA - CL_sRGB));
  return noise.move(&read,
                    noise.CreateSelect(isSrgb, noise.CreateFAdd(filtered, noise.ulpsOf(&read, srgbUlps)), bound));
}

void disturbColor(Noise& noise, CallInst& write) {
  Use& color = write.getArgOperandUse(write.arg_size() - 1);
  Value* type = query(noise, write, "channel_data_type");
  Value* bound = Constant::getNullValue(color->getType());
  for (const auto& [normalized, steps] : std::initializer_list<std::pair<unsigned, double>>{
           {CL_UNORM_INT8, 255}, {CL_SNORM_INT8, 127}, {CL_UNORM_INT16, 65535}, {CL_SNORM_INT16, 32767}})
    bound = noise.CreateSelect(noise.CreateICmpEQ(type, noise.getInt32(normalized)),
                               ConstantFP::get(color->getType(), roundingSteps / steps), bound);
  color.set(noise.move(color, bound));
}

} // namespace clarify::compiler
