#include "record/program.hpp"

#include "devices/macros.hpp"
#include "record/binary_cache.hpp"
#include "record/directives.hpp"
#include "record/entries.hpp"
#include "record/probe.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/program_binary.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clarify::record {
namespace {

using BuildCallback = void (*)(cl_program, void*);

std::shared_ptr<Executable> opaque(const char* reason) {
  return std::make_shared<Executable>(capture::Program{.opaque = reason});
}

std::vector<compiler::KernelInfo> kernelsOf(const capture::Program& program) {
  std::vector<compiler::KernelInfo> kernels;
  for (const capture::Unit& unit : program.units) {
    compiler::CompileRequest request{unit.source, unit.options, {}, !program.linkOptions};
    for (const capture::Header& header : unit.headers)
      if (header.path.empty())
        request.headers.push_back({header.name, header.text});
    for (const auto& [name, value] : unit.macros)
      if (value != devices::unknownValue)
        request.options += value ? fmt::format(" -U{0} \"-D{0}={1}\"", name, *value) : " -U" + name;
    compiler::BuildResult result = runtime::compileCached(request);
    if (result.status == compiler::BuildResult::Status::Success)
      std::ranges::move(result.module.kernels, std::back_inserter(kernels));
  }
  return kernels;
}

std::span<const cl_device_id> devicesOrAll(cl_uint count, const cl_device_id* devices) {
  static constexpr cl_device_id all = nullptr;
  return devices != nullptr ? std::span(devices, count) : std::span(&all, 1);
}

cl_program createWithSource(cl_context context, cl_uint count, const char** strings, const std::size_t* lengths,
                            cl_int* status) {
  static std::uint32_t made = 0;
  cl_program handle = vendorOf(context).clCreateProgramWithSource(context, count, strings, lengths, status);
  if (handle == nullptr)
    return nullptr;
  auto lock = session::lock();
  capture::Unit unit{.number = ++made};
  for (cl_uint index = 0; index < count; ++index) {
    bool isSized = lengths != nullptr && lengths[index] != 0;
    unit.source.append(strings[index], isSized ? lengths[index] : std::strlen(strings[index]));
  }
  Programs::add(handle, {std::move(unit)});
  return handle;
}

cl_program createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices, const std::size_t* sizes,
                            const unsigned char** binaries, cl_int* binaryStatus, cl_int* status) {
  cl_program handle =
      vendorOf(context).clCreateProgramWithBinary(context, count, devices, sizes, binaries, binaryStatus, status);
  if (handle == nullptr)
    return nullptr;
  auto lock = session::lock();
  Program program;
  for (cl_uint index = 0; index < count; ++index) {
    std::optional<capture::Program> origin = originOf({binaries[index], sizes[index]});
    program.executables[devices[index]] =
        origin ? std::make_shared<Executable>(std::move(*origin))
               : opaque("it was loaded from a binary whose source Clarify has not seen (if the program keeps a cache "
                        "of binaries, empty that)");
  }
  program.executables[nullptr] = program.executables[devices[0]];
  Programs::add(handle, std::move(program));
  return handle;
}

void adoptFromIl(cl_program handle) { Programs::add(handle, {{}, {{nullptr, opaque("it was loaded from SPIR-V")}}}); }

void adoptBuiltIn(cl_program handle) {
  Programs::add(handle, {{}, {{nullptr, opaque("it is built into the driver")}}});
}

/// The build's callback may make kernels before the driver returns, so the outcome is assumed, and taken back if it
/// fails. A program from a binary keeps the origin that it has.
cl_int build(cl_program handle, std::span<const cl_device_id> devices, const char* options,
             std::vector<capture::Header> headers, auto&& forward) {
  auto lock = session::lock();
  std::shared_ptr<Program> program = Programs::find(handle);
  if (!program || !program->unit)
    return lock.unlock(), forward();
  capture::Unit unit = *program->unit;
  unit.options = options != nullptr ? options : "";
  unit.headers = std::move(headers);
  addIncludedHeaders(unit);
  auto executable = std::make_shared<Executable>(capture::Program{.units = {std::move(unit)}});
  auto former = program->executables;
  for (cl_device_id device : devices) {
    if (device == nullptr)
      program->executables.clear();
    program->executables[device] = executable;
  }
  if (session::isOpen())
    session::enter(Activity::Phase::Unrecorded, fmt::format("the build of <program {}>", program->unit->number));
  lock.unlock();
  cl_int status = forward();
  lock.lock();
  session::enter(Activity::Phase::Program);
  if (status != CL_SUCCESS)
    program->executables = former;
  return status;
}

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    BuildCallback callback, void* userData) {
  return build(program, devicesOrAll(count, devices), options, {},
               [&] { return vendorOf(program).clBuildProgram(program, count, devices, options, callback, userData); });
}

cl_int compileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      cl_uint headerCount, const cl_program* headerPrograms, const char** names, BuildCallback callback,
                      void* userData) {
  std::vector<capture::Header> headers;
  for (cl_uint index = 0; headerPrograms != nullptr && names != nullptr && index < headerCount; ++index) {
    auto lock = session::lock();
    if (auto header = Programs::find(headerPrograms[index]); header && header->unit && names[index] != nullptr)
      headers.push_back({names[index], "", header->unit->source});
  }
  return build(program, devicesOrAll(count, devices), options, std::move(headers), [&] {
    return vendorOf(program).clCompileProgram(program, count, devices, options, headerCount, headerPrograms, names,
                                              callback, userData);
  });
}

std::shared_ptr<Executable> linkFor(cl_device_id device, std::span<const cl_program> inputs, const char* options) {
  capture::Program linked{.linkOptions = options != nullptr ? options : ""};
  for (cl_program handle : inputs) {
    std::shared_ptr<Program> input = Programs::find(handle);
    std::shared_ptr<Executable> part = (input ? *input : Program()).executableFor(device);
    if (!part->origin().opaque.empty())
      return part;
    std::ranges::copy(part->origin().units, std::back_inserter(linked.units));
  }
  return std::make_shared<Executable>(std::move(linked));
}

cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint inputCount, const cl_program* inputs, BuildCallback callback, void* userData,
                       cl_int* status) {
  cl_program handle =
      vendorOf(context).clLinkProgram(context, count, devices, options, inputCount, inputs, callback, userData, status);
  if (handle == nullptr)
    return nullptr;
  auto lock = session::lock();
  Program program;
  for (cl_device_id device : askList<cl_device_id, &Table::clGetProgramInfo>(handle, CL_PROGRAM_DEVICES))
    program.executables[device] = linkFor(device, {inputs, inputCount}, options);
  Programs::add(handle, std::move(program));
  return handle;
}

cl_int getProgramInfo(cl_program handle, cl_program_info name, std::size_t capacity, void* value, std::size_t* size) {
  cl_int status = vendorOf(handle).clGetProgramInfo(handle, name, capacity, value, size);
  if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || value == nullptr)
    return status;
  auto sizes = askList<std::size_t, &Table::clGetProgramInfo>(handle, CL_PROGRAM_BINARY_SIZES);
  auto devices = askList<cl_device_id, &Table::clGetProgramInfo>(handle, CL_PROGRAM_DEVICES);
  auto lock = session::lock();
  std::shared_ptr<Program> program = Programs::find(handle);
  for (std::size_t index = 0; program && index < std::min(sizes.size(), devices.size()); ++index)
    if (const unsigned char* binary = static_cast<unsigned char**>(value)[index])
      keepOrigin({binary, sizes[index]}, program->executableFor(devices[index])->origin());
  return status;
}

} // namespace

Executable::OnDevice& Executable::on(cl_device_id device) {
  auto [entry, isNew] = devices_.try_emplace(device);
  capture::Program& program = entry->second.program;
  if (!isNew)
    return entry->second;
  program = origin_;
  for (capture::Unit& unit : program.units) {
    std::set<std::string> names = testedMacros(unit);
    unit.macros = macrosOf(device, names, unit.options);
    for (const capture::Macro& macro : unit.macros)
      names.erase(macro.name);
    for (const std::string& name : names)
      if (name.starts_with('_') || std::ranges::count(devices::tellingMacros(), name) != 0)
        program.opaque = fmt::format("its source tests the macro {}, which the driver could not be asked about", name);
  }
  return entry->second;
}

capture::Id Executable::announce(cl_device_id device) {
  auto& [program, announcement] = on(device);
  if (announcement.id == 0) {
    program.device = session::idOf(device);
    program.id = announcement.id = session::newId();
    session::write(program);
  }
  return announcement.id;
}

const compiler::KernelInfo* Executable::kernelInfo(cl_device_id device, const std::string& name) {
  if (!kernels_) {
    try {
      kernels_ = kernelsOf(on(device).program);
    } catch (const std::runtime_error&) {
      kernels_.emplace(); // Recording needs no compiler.
    }
  }
  auto found = std::ranges::find(*kernels_, name, &compiler::KernelInfo::name);
  return found != kernels_->end() ? &*found : nullptr;
}

bool Executable::mayUseSubGroups() {
  auto mentions = [](const std::string& text) { return text.find("sub_group") != std::string::npos; };
  if (!mayUseSubGroups_)
    mayUseSubGroups_ = std::ranges::any_of(origin_.units, [&](const capture::Unit& unit) {
      return mentions(unit.source) || std::ranges::any_of(unit.headers, mentions, &capture::Header::text);
    });
  return *mayUseSubGroups_;
}

std::shared_ptr<Executable> Program::executableFor(cl_device_id device) const {
  auto found = executables.contains(device) ? executables.find(device) : executables.find(nullptr);
  // A sub-device runs what was built for its parent, and the reverse.
  if (found == executables.end())
    found = executables.begin();
  return found != executables.end() ? found->second : opaque("its program was made by an extension");
}

void addProgramEntries(Table& table) {
  Programs::addEntries(table);
  intercept(table.clCreateProgramWithSource, createWithSource);
  intercept(table.clCreateProgramWithBinary, createWithBinary);
  interceptCreation<adoptFromIl, &Table::clCreateProgramWithIL>(table);
  interceptCreation<adoptBuiltIn, &Table::clCreateProgramWithBuiltInKernels>(table);
  intercept(table.clBuildProgram, buildProgram);
  intercept(table.clCompileProgram, compileProgram);
  intercept(table.clLinkProgram, linkProgram);
  intercept(table.clGetProgramInfo, getProgramInfo);
  intercept(table.clGetDeviceInfo, getDeviceInfoForCaches);
}

} // namespace clarify::record
