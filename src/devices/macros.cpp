#include "devices/macros.hpp"

#include <algorithm>

namespace clarify::devices {
namespace {

constexpr std::string_view telling[] = {
    // The specification's
    "__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "__IMAGE_SUPPORT__", "__EMBEDDED_PROFILE__", "FP_FAST_FMA",
    "FP_FAST_FMAF", "FP_FAST_FMA_HALF",
    // Compilers
    "__clang__", "__clang_major__", "__clang_minor__", "__llvm__", "__GNUC__", "__GNUC_MINOR__", "__CLARIFY__",
    "POCL_DEVICE_ADDRESS_BITS", "__NV_CL_C_VERSION", "__NV_CL_SM_MAJOR", "__NV_CL_SM_MINOR", "__INTEL_LLVM_COMPILER",
    "__AMD__", "__APPLE__",
    // Targets
    "__SPIR__", "__SPIR32__", "__SPIR64__", "__SPIRV__", "__SPIRV64__", "__CPU__", "__GPU__", "__PTX__", "__NVPTX__",
    "__CUDA_ARCH__", "__AMDGPU__", "__AMDGCN__", "__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__", "__GFX8__",
    "__GFX9__", "__GFX10__", "__GFX11__", "__GFX12__", "__x86_64__", "__i386__", "__aarch64__", "__arm__", "__riscv",
    "__powerpc64__", "__SSE__", "__SSE2__", "__SSE4_1__", "__AVX__", "__AVX2__", "__AVX512F__", "__FMA__", "__ARM_NEON",
    "__linux__", "__unix__", "_WIN32"};

constexpr std::size_t mostLength = 128;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordLetter(char c) { return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

} // namespace

std::span<const std::string_view> tellingMacros() { return telling; }

bool isIdentifier(std::string_view text) {
  return !text.empty() && text.size() <= mostLength && !isDigit(text[0]) && std::ranges::all_of(text, isWordLetter);
}

bool isPlainValue(std::string_view text) {
  return text.size() <= mostLength && std::ranges::all_of(text, [](char c) {
           return isWordLetter(c) || std::string_view(" .+-()").find(c) != std::string_view::npos;
         });
}

} // namespace clarify::devices
