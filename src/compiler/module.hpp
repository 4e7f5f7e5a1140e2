#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace clarify::compiler {

enum class AddressSpace : std::uint8_t { Private = 0, Global = 1, Constant = 2, Local = 3, Generic = 4 };
enum class ParameterKind : std::uint8_t { Value, Pointer, Image, Sampler };
enum class ImageAccess : std::uint8_t { None, ReadOnly, WriteOnly, ReadWrite };

struct Parameter {
  std::string name;
  std::string typeName;     ///< As `CL_KERNEL_ARG_TYPE_NAME` gives it.
  std::string baseTypeName; ///< The same with typedefs resolved.
  ParameterKind kind = ParameterKind::Value;
  AddressSpace space = AddressSpace::Private;
  ImageAccess access = ImageAccess::None; ///< An image's qualifier, or what `findPointerUse` says of a pointer.
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  std::uint64_t sizeBytes = 0; ///< Of the value, or of what a pointer points to (0 if that is incomplete).
};

struct KernelInfo {
  std::string name;
  std::vector<Parameter> parameters;
  std::string attributes;                           ///< `CL_KERNEL_ATTRIBUTES`
  std::array<std::uint64_t, 3> requiredLocalSize{}; ///< Zeros if there is none.
  std::uint64_t localBytes = 0;                     ///< Of the `local` variables that it and its callees declare.
  std::uint64_t privateBytes = 0;
  bool uniformGroupsOnly = true; ///< The local size must divide the global size.
};

/// Source text that reports quote. `name` is the file name in the module's debug locations.
struct SourceFile {
  std::string name;
  std::string text;
};

/// The name under which the text given to `clCreateProgramWithSource` is compiled. Reports number it.
inline constexpr const char* mainSourceName = "<program>";

/// A kernel with no parameters that gives the program-scope variables their first values. Only an executable with
/// `programDataBytes` has it, and `Module::kernels` does not list it.
inline constexpr const char* initializerKernelName = "__clarify_initialize";

/// A compiled program: unoptimised spir64 bitcode without the built-in library, and what the API must know of it.
struct Module {
  enum class Kind : std::uint8_t { Object, Library, Executable };

  Kind kind = Kind::Object;
  std::string bitcode;
  std::vector<KernelInfo> kernels;
  std::vector<SourceFile> sources;
  std::uint64_t programDataBytes = 0; ///< Of the program-scope variables in global memory.
  bool hasParameterInfo = false;      ///< Built with `-cl-kernel-arg-info`.
};

} // namespace clarify::compiler
