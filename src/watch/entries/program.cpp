// Making and building programs.

#include "watch/checks/leak.hpp"
#include "watch/entries/entries.hpp"

namespace clarify::watch {
namespace {

using BuildFunction = void (*)(cl_program, void*);

/// The driver may call back before its function returns, or later. After a failure it may not call at all, and there is
/// no telling, so this is then left behind.
struct BuildCallback {
  BuildFunction function;
  void* userData;
  std::weak_ptr<Program> program;
  cl_program handle;

  static void run(cl_program inner, void* data) {
    std::unique_ptr<BuildCallback> callback(static_cast<BuildCallback*>(data));
    {
      Lock lock;
      if (std::shared_ptr<Program> program = callback->program.lock(); program && inner != nullptr)
        setInner(*program, inner);
    }
    callback->function(inner != nullptr ? callback->handle : nullptr, callback->userData);
  }
};

/// Forwards a call whose last parameters are a build callback and its data.
auto forwardBuild(auto& call, const std::shared_ptr<Program>& program, BuildFunction function, void* userData,
                  auto... leading) {
  if (function == nullptr)
    return call.forward(leading..., function, userData);
  return call.forward(leading..., BuildCallback::run,
                      new BuildCallback{function, userData, program, handleOf<cl_program>(program)});
}

template <auto Function>
cl_int build(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
             BuildFunction function, void* userData, auto&& forwardRest) {
  return enter<Function>(Purpose::Work, [&](auto& call) {
    std::shared_ptr<Program> program = call.resolve(handle);
    auto innerDevices = call.unwrap(deviceCount, devices);
    forwardRest(call, [&](auto... rest) {
      forwardBuild(call, program, function, userData, handle, deviceCount, innerDevices.get(), options, rest...);
    });
    if (program)
      program->failedBuild = call.failure();
  });
}

cl_int buildProgram(cl_program program, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                    BuildFunction function, void* userData) {
  return build<&Table::clBuildProgram>(program, deviceCount, devices, options, function, userData,
                                       [](Call&, auto forward) { forward(); });
}

cl_int compileProgram(cl_program program, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      cl_uint headerCount, const cl_program* headers, const char** names, BuildFunction function,
                      void* userData) {
  return build<&Table::clCompileProgram>(
      program, deviceCount, devices, options, function, userData,
      [&](Call& call, auto forward) { forward(headerCount, call.unwrap(headerCount, headers).get(), names); });
}

cl_program linkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                       cl_uint inputCount, const cl_program* inputs, BuildFunction function, void* userData,
                       cl_int* status) {
  return enter<&Table::clLinkProgram>(Purpose::Work, status, [&](auto& call) -> cl_program {
    call.resolve(context);
    auto innerDevices = call.unwrap(deviceCount, devices);
    auto innerInputs = call.unwrap(inputCount, inputs);
    // The callback may need the handle before the driver returns.
    std::shared_ptr<Program> program = call.template make<cl_program>();
    cl_program inner = forwardBuild(call, program, function, userData, context, deviceCount, innerDevices.get(),
                                    options, inputCount, innerInputs.get());
    if (inner == nullptr) {
      leak::onReleased(*program->handle);
      program->handle->references = 0;
      program->handle->owner.reset();
      return handleOf<cl_program>(call.wrap(inner));
    }
    setInner(*program, inner);
    program->failedBuild = call.failure();
    return handleOf<cl_program>(program);
  });
}

template <auto Function, class... Rest>
cl_program createForDevices(cl_int* status, cl_context context, cl_uint deviceCount, const cl_device_id* devices,
                            Rest... rest) {
  return enter<Function>(Purpose::Prepare, status, [&](auto& call) {
    call.resolve(context);
    auto innerDevices = call.unwrap(deviceCount, devices);
    return handleOf<cl_program>(call.wrap(call.forward(context, deviceCount, innerDevices.get(), rest...)));
  });
}

cl_program createWithBinary(cl_context context, cl_uint deviceCount, const cl_device_id* devices,
                            const std::size_t* sizes, const unsigned char** binaries, cl_int* binaryStatus,
                            cl_int* status) {
  return createForDevices<&Table::clCreateProgramWithBinary>(status, context, deviceCount, devices, sizes, binaries,
                                                             binaryStatus);
}

cl_program createWithBuiltInKernels(cl_context context, cl_uint deviceCount, const cl_device_id* devices,
                                    const char* names, cl_int* status) {
  return createForDevices<&Table::clCreateProgramWithBuiltInKernels>(status, context, deviceCount, devices, names);
}

} // namespace

void addProgramEntries(Table& table) {
  table.clCreateProgramWithBinary = createWithBinary;
  table.clCreateProgramWithBuiltInKernels = createWithBuiltInKernels;
  table.clBuildProgram = buildProgram;
  table.clCompileProgram = compileProgram;
  table.clLinkProgram = linkProgram;
  addPlainEntries<Purpose::Prepare, &Table::clCreateProgramWithSource, &Table::clCreateProgramWithIL,
                  &Table::clSetProgramSpecializationConstant>(table);
  addPlainEntries<Purpose::Tidy, &Table::clUnloadCompiler, &Table::clUnloadPlatformCompiler>(table);
}

} // namespace clarify::watch
