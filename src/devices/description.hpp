#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clarify::devices {

/// A list of names with versions keeps only the names.
using Answer = std::variant<std::uint64_t, std::string, std::vector<std::uint64_t>, std::vector<std::string>>;

/// What a program can learn of a device and of its platform. docs/debugging.md gives the stored form.
struct Description {
  /// By the query's name: "CL_DEVICE_NAME", "CL_PLATFORM_VENDOR". A query that the driver refused is absent.
  std::map<std::string, Answer, std::less<>> answers;
  std::uint32_t platformIndex = 0; ///< Among those that the loader listed.
  /// That of a small kernel in groups of 64, or 0 if it is not known. Some drivers choose it for each kernel or launch.
  std::uint32_t subGroupSize = 0;
  std::vector<cl_image_format> imageFormats; ///< Those that a kernel can read or write.
  /// Of the macros that compilers are known to predefine, those that this one does when given no options. Empty if it
  /// was not asked.
  std::map<std::string, std::string, std::less<>> macros;

  /// Empty, or 0, if the query is absent.
  std::string text(std::string_view query) const;
  std::uint64_t number(std::string_view query) const;
  /// The extensions and the features of OpenCL C 3.0.
  std::vector<std::string> capabilities() const;
};

/// Asks the driver through the handle's own dispatch table, so it needs no loader. The macros, the sub-group size and
/// the image formats take a context and one small kernel, and are left out if that fails.
/// The kernel is built with `options`, and also asks for `moreMacros`.
Description describe(cl_device_id device, const std::string& options = "",
                     const std::vector<std::string>& moreMacros = {});
/// Only the answers, which is quick.
Description describeQueries(cl_device_id device);

inline constexpr std::size_t mostJsonBytes = 1 << 20;

std::string toJson(const Description& description);
/// Safe on text from a stranger. Throws std::invalid_argument with a sentence for the user.
Description fromJson(std::string_view text);

} // namespace clarify::devices
