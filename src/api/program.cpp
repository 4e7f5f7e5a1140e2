#include "runtime/program.hpp"

#include "api/entry_points.hpp"
#include "api/handles.hpp"
#include "api/info_writer.hpp"
#include "api/program_rules.hpp"
#include "runtime/program_binary.hpp"

#include <algorithm>

namespace clarify::api {
namespace {

using compiler::Module;
using runtime::Build;
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

std::string orEmpty(const char* text) { return text ? text : ""; }

/// The line of the log that best says what went wrong.
std::string_view firstError(std::string_view log) {
  constexpr std::size_t maxLength = 300;
  if (std::size_t error = log.find("error: "); error != std::string_view::npos)
    log.remove_prefix(log.rfind('\n', error) + 1);
  return log.substr(0, std::min(log.find('\n'), maxLength));
}

/// Building ends before the call returns, so its callback comes at once.
void concludeBuild(const Build& build, cl_program handle, BuildCallback notify, void* userData, cl_int optionsCode,
                   cl_int failureCode) {
  if (notify)
    notify(handle, userData);
  require(build.optionsWereValid, optionsCode, "the options \"{}\" are not valid: {}", build.options,
          firstError(build.frontEndLog));
  if (build.status != CL_BUILD_SUCCESS)
    throw ApiError{failureCode, fmt::format("the program has errors: {}", firstError(build.frontEndLog)),
                   "clGetProgramBuildInfo with CL_PROGRAM_BUILD_LOG gives the whole log"};
}

Module readBinary(const unsigned char* bytes, size_t length, cl_uint index) {
  require(bytes && length != 0, CL_INVALID_VALUE, "binaries[{0}] is NULL, or lengths[{0}] is 0", index);
  try {
    return runtime::readProgramBinary({reinterpret_cast<const char*>(bytes), length});
  } catch (const runtime::InvalidBinary& error) {
    throw ApiError{CL_INVALID_BINARY, fmt::format("binaries[{}], of {} bytes, {}", index, length, error.what()),
                   "build the program from its source again"};
  }
}

std::string binaryOf(const Program& program) {
  std::shared_ptr<const Build> build = program.lastBuild();
  return build->module ? runtime::writeProgramBinary(*build->module) : "";
}

/// The answer goes where the application's array of pointers says.
void writeBinaries(const Program& program, InfoWriter& out) {
  auto* targets = static_cast<char**>(out.reserve(sizeof(char*)));
  if (targets && targets[0])
    std::ranges::copy(binaryOf(program), targets[0]);
}

std::string kernelNames(const Module& module) {
  std::string names;
  for (const compiler::KernelInfo& kernel : module.kernels)
    names.append(names.empty() ? "" : ";").append(kernel.name);
  return names;
}

void queryProgram(const Program& program, cl_program_info name, InfoWriter out) {
  switch (name) {
  case CL_PROGRAM_REFERENCE_COUNT: return out.value<cl_uint>(HandleTable::applicationReferences(program));
  case CL_PROGRAM_CONTEXT: return out.value<cl_context>(handleOf(&program.context()));
  case CL_PROGRAM_NUM_DEVICES: return out.value<cl_uint>(1);
  case CL_PROGRAM_DEVICES: return out.value<cl_device_id>(deviceId());
  case CL_PROGRAM_SOURCE: return out.text(program.source());
  case CL_PROGRAM_IL: return out.nothing();
  case CL_PROGRAM_BINARY_SIZES: return out.value<size_t>(binaryOf(program).size());
  case CL_PROGRAM_BINARIES: return writeBinaries(program, out);
  case CL_PROGRAM_NUM_KERNELS: return out.value<size_t>(requireExecutable(program)->module->kernels.size());
  case CL_PROGRAM_KERNEL_NAMES: return out.text(kernelNames(*requireExecutable(program)->module));
  case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
  case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return out.value<cl_bool>(CL_FALSE);
  default: failUnknownQuery(name, "a program");
  }
}

cl_program_binary_type binaryType(const Build& build) {
  if (!build.module)
    return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.module->kind) {
  case Module::Kind::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  case Module::Kind::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  case Module::Kind::Executable: break;
  }
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

void queryBuild(const Build& build, cl_program_build_info name, InfoWriter out) {
  switch (name) {
  case CL_PROGRAM_BUILD_STATUS: return out.value<cl_build_status>(build.status);
  case CL_PROGRAM_BUILD_OPTIONS: return out.text(build.options);
  case CL_PROGRAM_BUILD_LOG: return out.text(build.log());
  case CL_PROGRAM_BINARY_TYPE: return out.value<cl_program_binary_type>(binaryType(build));
  case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
    return out.value<size_t>(build.module ? build.module->programDataBytes : 0);
  default: failUnknownQuery(name, "a program's build");
  }
}

cl_program CL_API_CALL clCreateProgramWithSource(cl_context contextHandle, cl_uint count, const char** strings,
                                                 const size_t* lengths, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    requireList(count, "count", strings, "strings");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i] != nullptr, CL_INVALID_VALUE, "strings[{}] is NULL", i);
      // A length often counts the terminator, or is that of the whole array that the text was read into.
      source.append(strings[i], strnlen(strings[i], lengths && lengths[i] != 0 ? lengths[i] : SIZE_MAX));
    }
    return publish(makeRef<Program>(*context, std::move(source)));
  });
}

cl_program CL_API_CALL clCreateProgramWithBinary(cl_context contextHandle, cl_uint deviceCount,
                                                 const cl_device_id* devices, const size_t* lengths,
                                                 const unsigned char** binaries, cl_int* statuses, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    requireList(deviceCount, "num_devices", devices, "device_list");
    requireDeviceList(deviceCount, devices);
    requirePointer(lengths, "lengths");
    requirePointer(binaries, "binaries");
    Module module;
    std::optional<ApiError> failure;
    for (cl_uint i = 0; i < deviceCount; ++i) {
      cl_int status = CL_SUCCESS;
      try {
        module = readBinary(binaries[i], lengths[i], i);
      } catch (const ApiError& error) {
        status = failure.emplace(error).code;
      }
      if (statuses)
        statuses[i] = status;
    }
    if (failure)
      throw ApiError(*failure);
    return publish(makeRef<Program>(*context, std::move(module)));
  });
}

cl_int CL_API_CALL clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices,
                                  const char* options, BuildCallback notify, void* userData) {
  return apiCall(__func__, [&] {
    Ref<Program> program = resolve<Program>(handle, "program");
    requireDeviceList(deviceCount, devices);
    requireCallbackForUserData(notify, userData);
    require(program->origin() != Program::Origin::Link, CL_INVALID_OPERATION,
            "program came from clLinkProgram, so it has no source or binary to build");
    concludeBuild(*program->build(orEmpty(options)), handle, notify, userData, CL_INVALID_BUILD_OPTIONS,
                  CL_BUILD_PROGRAM_FAILURE);
  });
}

cl_int CL_API_CALL clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices,
                                    const char* options, cl_uint headerCount, const cl_program* headerHandles,
                                    const char** headerNames, BuildCallback notify, void* userData) {
  return apiCall(__func__, [&] {
    Ref<Program> program = resolve<Program>(handle, "program");
    requireDeviceList(deviceCount, devices);
    requireCountMatches(headerCount, "num_input_headers", headerHandles, "input_headers");
    requireCountMatches(headerCount, "num_input_headers", headerNames, "header_include_names");
    requireCallbackForUserData(notify, userData);
    require(program->origin() == Program::Origin::Source, CL_INVALID_OPERATION,
            "program did not come from clCreateProgramWithSource, so it has no source to compile");
    std::vector<compiler::SourceFile> headers;
    for (cl_uint i = 0; i < headerCount; ++i) {
      Ref<Program> header = resolveIn<Program>(program->context(), headerHandles[i], {"input_headers", i});
      require(headerNames[i] != nullptr, CL_INVALID_VALUE, "header_include_names[{}] is NULL", i);
      headers.push_back({headerNames[i], header->source()});
    }
    concludeBuild(*program->compile(orEmpty(options), std::move(headers)), handle, notify, userData,
                  CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
  });
}

/// A link that could begin gives a program even if it fails, since that holds the log.
cl_program CL_API_CALL clLinkProgram(cl_context contextHandle, cl_uint deviceCount, const cl_device_id* devices,
                                     const char* options, cl_uint inputCount, const cl_program* inputHandles,
                                     BuildCallback notify, void* userData, cl_int* errorOut) {
  cl_program handle = nullptr;
  apiCreate(__func__, errorOut, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    requireDeviceList(deviceCount, devices);
    requireList(inputCount, "num_input_programs", inputHandles, "input_programs");
    requireCallbackForUserData(notify, userData);
    std::vector<std::shared_ptr<const Build>> builds;
    std::vector<const Module*> inputs;
    for (cl_uint i = 0; i < inputCount; ++i) {
      builds.push_back(resolveIn<Program>(*context, inputHandles[i], {"input_programs", i})->lastBuild());
      const Module* input = inputs.emplace_back(builds.back()->module.get());
      require(input && input->kind != Module::Kind::Executable, CL_INVALID_OPERATION,
              "input_programs[{}] {}, but must be a compiled object or a library", i,
              input ? "is an executable" : "has not been compiled");
    }
    auto program = makeRef<Program>(*context, inputs, orEmpty(options));
    std::shared_ptr<const Build> build = program->lastBuild();
    if (build->optionsWereValid)
      handle = publish(program);
    concludeBuild(*build, handle, handle ? notify : nullptr, userData, CL_INVALID_LINKER_OPTIONS,
                  CL_LINK_PROGRAM_FAILURE);
    return handle;
  });
  return handle;
}

cl_int CL_API_CALL clRetainProgram(cl_program handle) { return retainHandle<Program>(__func__, handle, "program"); }

cl_int CL_API_CALL clReleaseProgram(cl_program handle) { return releaseHandle<Program>(__func__, handle, "program"); }

cl_int CL_API_CALL clGetProgramInfo(cl_program handle, cl_program_info name, size_t size, void* value,
                                    size_t* sizeOut) {
  return apiCall(__func__, [&] { queryProgram(*resolve<Program>(handle, "program"), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                                         size_t size, void* value, size_t* sizeOut) {
  return apiCall(__func__, [&] {
    Ref<Program> program = resolve<Program>(handle, "program");
    requireDevice(device);
    queryBuild(*program->lastBuild(), name, {size, value, sizeOut});
  });
}

} // namespace

void addProgramEntryPoints(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = clCreateProgramWithSource;
  table.clCreateProgramWithBinary = clCreateProgramWithBinary;
  table.clBuildProgram = clBuildProgram;
  table.clCompileProgram = clCompileProgram;
  table.clLinkProgram = clLinkProgram;
  table.clRetainProgram = clRetainProgram;
  table.clReleaseProgram = clReleaseProgram;
  table.clGetProgramInfo = clGetProgramInfo;
  table.clGetProgramBuildInfo = clGetProgramBuildInfo;
}

} // namespace clarify::api
