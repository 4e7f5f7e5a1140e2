#include "runtime/program_binary.hpp"

#include "runtime/compiler_library.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/installation.hpp"
#include "support/byte_archive.hpp"

#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

// The members are bound rather than named, so that one added to a struct is an error here until it is stored too.
namespace clarify::compiler {

template <class Archive> void serialize(Archive& archive, Parameter& parameter) {
  auto& [name, type, baseType, kind, space, access, isConst, isRestrict, isVolatile, size] = parameter;
  archive(name, type, baseType, kind, space, access, isConst, isRestrict, isVolatile, size);
}

template <class Archive> void serialize(Archive& archive, KernelInfo& kernel) {
  auto& [name, parameters, attributes, localSize, localBytes, privateBytes, uniform] = kernel;
  archive(name, parameters, attributes, localSize, localBytes, privateBytes, uniform);
}

template <class Archive> void serialize(Archive& archive, SourceFile& file) {
  auto& [name, text] = file;
  archive(name, text);
}

template <class Archive> void serialize(Archive& archive, Module& module) {
  auto& [kind, bitcode, kernels, sources, dataBytes, hasParameterInfo] = module;
  archive(kind, bitcode, kernels, sources, dataBytes, hasParameterInfo);
}

template <class Archive> void serialize(Archive& archive, Dialect& dialect) {
  auto& [defaultVersion, lacking, undefined, prelude] = dialect;
  archive(defaultVersion, lacking, undefined, prelude);
}

template <class Archive> void serialize(Archive& archive, CompileRequest& request) {
  auto& [source, options, headers, link, sealed, dialect] = request;
  archive(source, options, headers, link, sealed, dialect);
}

template <class Archive> void serialize(Archive& archive, BuildResult& result) {
  auto& [status, log, module, cacheable] = result;
  archive(status, log, module, cacheable);
}

} // namespace clarify::compiler

namespace clarify::runtime {
namespace {

constexpr std::string_view magic = "Clarify program ";

std::string headline() { return std::string(magic) + driverVersion() + '\n'; }

} // namespace

std::string writeProgramBinary(const compiler::Module& module) {
  return headline() + seal(buildIdentity(), toBytes(module));
}

compiler::Module readProgramBinary(std::string_view binary) {
  if (!binary.starts_with(magic))
    throw InvalidBinary("was not made by Clarify");
  if (!binary.starts_with(headline()))
    throw InvalidBinary("was made by another build of Clarify than this one, " + driverVersion());
  std::optional<std::string_view> contents = unseal(buildIdentity(), binary.substr(headline().size()));
  if (!contents)
    throw InvalidBinary("is damaged or cut short: its checksum does not match");
  return fromBytes<compiler::Module>(std::string(*contents));
}

compiler::BuildResult compileCached(const compiler::CompileRequest& request) {
  std::string key = "front end " + toBytes(request);
  if (std::optional<std::string> entry = loadFromCache(key))
    return fromBytes<compiler::BuildResult>(std::move(*entry));
  compiler::BuildResult result = openCompiler().compile(request);
  if (result.cacheable && result.status == compiler::BuildResult::Status::Success)
    storeInCache(key, toBytes(result));
  return result;
}

} // namespace clarify::runtime
