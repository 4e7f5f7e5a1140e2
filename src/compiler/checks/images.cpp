#include "compiler/checks/images.hpp"

#include "builtins/image_view.h"
#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"

#include <CL/cl.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// A call of read_image* or write_image*.
class ImageCall {
public:
  ImageCall(Kernel& kernel, const Note& note, unsigned parameter)
      : kernel_(kernel), note_(note), builder_(note.call), parameter_(parameter),
        hasSampler_(!writes() && note.call->arg_size() == 3), coordinates_(note.operand(hasSampler_ ? 2 : 1)) {
    if (auto* known = hasSampler_ ? dyn_cast<ConstantInt>(note.operand(1)) : nullptr)
      sampler_ = known->getZExtValue();
  }

  bool writes() const { return note_.operation.starts_with("write"); }

  void checkChannelType() {
    const auto type = static_cast<cl_channel_type>(kernel_.launch.parameters[parameter_].value);
    const bool isSigned = type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32;
    const bool isUnsigned = type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32;
    if (isSigned != note_.operation.ends_with("imagei") || isUnsigned != note_.operation.ends_with("imageui"))
      fail(Site::Kind::ImageType, type);
  }

  void checkSampler() {
    if (!sampler_)
      return;
    const bool normalized = (*sampler_ & SamplerNormalized) != 0;
    const bool repeats = (*sampler_ & SamplerAddressMask) >= SamplerAddressRepeat;
    const bool wantsNearest = hasIntegerCoordinates() || note_.operation.ends_with("i");
    if ((repeats && !normalized) || (normalized && hasIntegerCoordinates()) || (wantsNearest && isLinear()))
      fail(Site::Kind::ImageSampler, *sampler_);
  }

  void checkCoordinates() {
    if (hasSampler_ && (!sampler_ || (*sampler_ & SamplerAddressMask) != SamplerAddressNone))
      return;
    constexpr std::array sizes{offsetof(ImageView, width), offsetof(ImageView, height), offsetof(ImageView, depth)};
    const unsigned axes = note_.type[StringRef("ocl_image").size()] - '0';
    for (unsigned axis = 0; axis < axes; ++axis)
      checkCoordinate(axis, sizes[axis], StringRef("xyz").substr(axis, 1));
    // A sampler clamps the layer.
    if (note_.type.contains("array") && !hasSampler_)
      checkCoordinate(axes, offsetof(ImageView, layers), "layer");
  }

  void fail(Site::Kind kind, std::uint32_t detail) {
    failWhere(kernel_, site(kind), *note_.call, builder_.getTrue(), {builder_.getInt32(detail)});
  }

private:
  bool hasIntegerCoordinates() const { return coordinates_->getType()->isIntOrIntVectorTy(); }
  bool isLinear() const { return sampler_ && (*sampler_ & SamplerFilterLinear) != 0; }

  Site site(Site::Kind kind) const {
    Site site = note_.site(kind);
    site.writes = writes();
    site.object = parameter_;
    site.operandType = hasIntegerCoordinates() ? "int" : "float";
    return site;
  }

  void checkCoordinate(unsigned index, std::uint64_t sizeOffsetBytes, StringRef name) {
    Value* size = loadField(builder_, note_.operand(0), sizeOffsetBytes, builder_.getInt32Ty());
    Value* coordinate =
        coordinates_->getType()->isVectorTy() ? builder_.CreateExtractElement(coordinates_, index) : coordinates_;
    Site bounds = site(Site::Kind::ImageBounds);
    bounds.operation = name.str();
    if (hasIntegerCoordinates()) {
      requireBelow(kernel_, bounds, *note_.call, *note_.call, coordinate, size, size);
      return;
    }
    Value* end = builder_.CreateSIToFP(size, coordinate->getType());
    if (sampler_ && (*sampler_ & SamplerNormalized) != 0)
      coordinate = builder_.CreateFMul(coordinate, end);
    Value* beyond = builder_.CreateFCmp(isLinear() ? CmpInst::FCMP_UGT : CmpInst::FCMP_UGE, coordinate, end);
    Value* before = builder_.CreateFCmpOLT(coordinate, ConstantFP::getZero(end->getType()));
    failWhere(kernel_, bounds, *note_.call, builder_.CreateOr(before, beyond), {coordinate, size});
  }

  Kernel& kernel_;
  const Note& note_;
  IRBuilder<> builder_;
  unsigned parameter_;
  bool hasSampler_;
  Value* coordinates_;
  std::optional<unsigned> sampler_;
};

} // namespace

void checkImages(Kernel& kernel) {
  takeNotes(*kernel.function, Note::Kind::Image, [&](const Note& note) {
    const std::optional<unsigned> parameter = kernel.parameterIndex(note.operand(0));
    if (!parameter)
      return;
    ImageCall call(kernel, note, *parameter);
    if (kernel.checks(Check::ImageAccess)) {
      call.checkChannelType();
      call.checkSampler();
    }
    if (kernel.checks(Check::OutOfBounds))
      call.checkCoordinates();
    if (!kernel.checks(Check::Aliasing) || !call.writes())
      return;
    for (const auto& [other, info] : enumerate(kernel.info.parameters))
      if (info.kind == ParameterKind::Image && info.access == ImageAccess::ReadOnly &&
          !kernel.input(Input::Parameters, other)->use_empty() &&
          kernel.launch.parameters[other].aliasClass == kernel.launch.parameters[*parameter].aliasClass)
        return call.fail(Site::Kind::ImageAlias, other);
  });
}

} // namespace clarify::compiler
