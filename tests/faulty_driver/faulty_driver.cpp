// A driver with bugs, for the tests of `clarify compare`, `replay` and `reduce`. It is an ICD named "Faulty Driver"
// that loads a real one and replaces a few entries of its dispatch table.
//
//   FAULTY_DRIVER_BUG     one of `bugNames`; without it the driver is right
//   FAULTY_DRIVER_OVER    the real driver's library; PoCL's by default
//   FAULTY_DRIVER_KERNEL  only launches of the kernel with this name go wrong
//   FAULTY_DRIVER_LAUNCH  only this launch of each kernel object goes wrong, counting from 1
//   FAULTY_DRIVER_MARK    a file that is made when a launch is about to hang

#include <CL/cl_icd.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace {

enum class Bug {
  None,
  PitchedRead,   ///< A rectangular read between different row pitches skips the last row of each slice.
  ShortTransfer, ///< A write, copy or fill of a buffer leaves its last 4 bytes (a fill: its last pattern) unwritten.
  LostOrigin,    ///< Each transfer and map takes the first coordinate of its origin or offset as 0.
  FirstLaunch,   ///< The first launch of a kernel object loses its stores to the first four words that it changes.
  LoopBarrier,   ///< The compiler turns each barrier in a loop's braces into a mere fence.
  Integer,       ///< The middle one of the words that a launch changes is too large by 1.
  Float,         ///< The same word, as a float, is too large by 1 part in 1,000.
  Crash,
  Hang,
};
constexpr std::array bugNames = {
    "",        "pitched-read", "short-transfer", "lost-origin", "first-launch", "loop-barrier",
    "integer", "float",        "crash",          "hang"};

std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

[[noreturn]] void giveUp(const std::string& reason) {
  std::fprintf(stderr, "faulty driver: %s\n", reason.c_str());
  std::abort();
}

struct KernelState {
  std::map<cl_uint, cl_mem> buffers;
  unsigned launches = 0;
};

Bug bug;
cl_icd_dispatch real;
std::mutex stateMutex;
std::set<cl_mem> knownBuffers;
std::map<cl_kernel, KernelState> kernels;

cl_int getPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value, size_t* size) {
  static constexpr char ownName[] = "Faulty Driver";
  if (name != CL_PLATFORM_NAME)
    return real.clGetPlatformInfo(platform, name, capacity, value, size);
  if (value != nullptr && capacity < sizeof ownName)
    return CL_INVALID_VALUE;
  if (value != nullptr)
    std::memcpy(value, ownName, sizeof ownName);
  if (size != nullptr)
    *size = sizeof ownName;
  return CL_SUCCESS;
}

cl_int readBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* from, const size_t* to,
                      const size_t* region, size_t rowPitch, size_t slicePitch, size_t hostRowPitch,
                      size_t hostSlicePitch, void* host, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  std::array moved = {region[0], region[1], region[2]};
  if (rowPitch != hostRowPitch && slicePitch != 0 && hostSlicePitch != 0 && moved[1] > 1)
    moved[1]--;
  return real.clEnqueueReadBufferRect(queue, buffer, blocking, from, to, moved.data(), rowPitch, slicePitch,
                                      hostRowPitch, hostSlicePitch, host, waitCount, waits, event);
}

size_t shortened(size_t size, size_t lost = 4) { return size > lost ? size - lost : size; }

cl_int writeBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                   const void* host, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return real.clEnqueueWriteBuffer(queue, buffer, blocking, offset, shortened(size), host, waitCount, waits, event);
}

cl_int copyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from, size_t to, size_t size,
                  cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return real.clEnqueueCopyBuffer(queue, source, target, from, to, shortened(size), waitCount, waits, event);
}

cl_int fillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize, size_t offset,
                  size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return real.clEnqueueFillBuffer(queue, buffer, pattern, patternSize, offset, shortened(size, patternSize), waitCount,
                                  waits, event);
}

/// The origin is the argument at `Index`.
template <auto Entry, size_t Index, typename Result, typename... Arguments>
Result withLostOrigin(Arguments... arguments) {
  std::tuple all(arguments...);
  auto& origin = std::get<Index>(all);
  std::array<size_t, 3> moved{};
  if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(origin)>>) {
    moved = {0, origin[1], origin[2]};
    origin = moved.data();
  } else {
    origin = 0;
  }
  return std::apply(real.*Entry, all);
}

template <auto Entry, size_t Index> void loseOrigin(cl_icd_dispatch& table) {
  table.*Entry = withLostOrigin<Entry, Index>;
}

void loseOrigins(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  loseOrigin<&Table::clEnqueueReadBuffer, 3>(table);
  loseOrigin<&Table::clEnqueueWriteBuffer, 3>(table);
  loseOrigin<&Table::clEnqueueCopyBuffer, 3>(table);
  loseOrigin<&Table::clEnqueueFillBuffer, 4>(table);
  loseOrigin<&Table::clEnqueueMapBuffer, 4>(table);
  loseOrigin<&Table::clEnqueueWriteBufferRect, 3>(table);
  loseOrigin<&Table::clEnqueueCopyBufferRect, 3>(table);
  loseOrigin<&Table::clEnqueueReadImage, 3>(table);
  loseOrigin<&Table::clEnqueueWriteImage, 3>(table);
  loseOrigin<&Table::clEnqueueCopyImage, 3>(table);
  loseOrigin<&Table::clEnqueueFillImage, 3>(table);
  loseOrigin<&Table::clEnqueueMapImage, 4>(table);
  loseOrigin<&Table::clEnqueueCopyImageToBuffer, 3>(table);
  loseOrigin<&Table::clEnqueueCopyBufferToImage, 3>(table);
}

std::string withoutLoopBarriers(const std::string& source) {
  std::string result;
  std::vector<bool> blockIsInLoop = {false};
  bool afterLoopKeyword = false;
  int parentheses = 0;
  for (size_t at = 0; at < source.size();) {
    size_t end = at;
    while (end < source.size() && (std::isalnum(static_cast<unsigned char>(source[end])) != 0 || source[end] == '_'))
      end++;
    std::string token = source.substr(at, std::max<size_t>(end - at, 1));
    at += token.size();
    parentheses += int{token == "("} - int{token == ")"};
    if (token == "{")
      blockIsInLoop.push_back(blockIsInLoop.back() || afterLoopKeyword);
    if (token == "}" && blockIsInLoop.size() > 1)
      blockIsInLoop.pop_back();
    if (token == "for" || token == "while" || token == "do")
      afterLoopKeyword = true;
    if (token == "{" || (token == ";" && parentheses == 0))
      afterLoopKeyword = false;
    result += token == "barrier" && blockIsInLoop.back() ? "mem_fence" : token;
  }
  return result;
}

cl_program createProgram(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                         cl_int* status) {
  std::string source;
  for (cl_uint i = 0; i < count; i++)
    source.append(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
  source = withoutLoopBarriers(source);
  const char* text = source.c_str();
  return real.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

template <auto Entry, typename... Arguments> cl_mem createBuffer(Arguments... arguments) {
  cl_mem buffer = (real.*Entry)(arguments...);
  std::scoped_lock lock(stateMutex);
  knownBuffers.insert(buffer);
  return buffer;
}

cl_kernel createKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = real.clCreateKernel(program, name, status);
  std::scoped_lock lock(stateMutex);
  kernels.erase(kernel);
  return kernel;
}

cl_int setKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_mem buffer = nullptr;
  if (size == sizeof(cl_mem) && value != nullptr)
    std::memcpy(static_cast<void*>(&buffer), value, size);
  std::scoped_lock lock(stateMutex);
  kernels[kernel].buffers[index] = knownBuffers.contains(buffer) ? buffer : nullptr;
  return real.clSetKernelArg(kernel, index, size, value);
}

/// Counts a launch, and says whether it is one to get wrong.
bool goesWrong(cl_kernel kernel, KernelState& state) {
  std::array<char, 1024> name{};
  real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  std::string launch = std::to_string(++state.launches);
  return variable("FAULTY_DRIVER_KERNEL", name.data()) == name.data() &&
         variable("FAULTY_DRIVER_LAUNCH", bug == Bug::FirstLaunch ? "1" : launch.c_str()) == launch;
}

using Words = std::vector<cl_uint>;

Words readWords(cl_command_queue queue, cl_mem buffer, cl_uint waitCount, const cl_event* waits) {
  size_t size = 0;
  real.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
  Words words(size / sizeof(cl_uint));
  real.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, words.size() * sizeof(cl_uint), words.data(), waitCount, waits,
                           nullptr);
  return words;
}

/// Returns false if the launch changed nothing that could be spoiled.
bool spoil(const Words& before, Words& after) {
  std::vector<size_t> changed;
  for (size_t i = 0; i < after.size(); i++)
    if (after[i] != before[i])
      changed.push_back(i);
  if (changed.empty())
    return false;
  cl_uint& middle = after[changed[changed.size() / 2]];
  if (bug == Bug::Integer)
    middle++;
  if (bug == Bug::Float)
    middle = std::bit_cast<cl_uint>(std::bit_cast<float>(middle) * 1.001F);
  for (size_t i = 0; bug == Bug::FirstLaunch && i < std::min<size_t>(changed.size(), 4); i++)
    after[changed[i]] = before[changed[i]];
  return true;
}

cl_int launchKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                    const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waits,
                    cl_event* event) {
  std::unique_lock lock(stateMutex);
  bool wrong = goesWrong(kernel, kernels[kernel]);
  KernelState state = kernels[kernel];
  lock.unlock();
  if (wrong && bug == Bug::Crash)
    std::raise(SIGSEGV);
  if (const char* mark = std::getenv("FAULTY_DRIVER_MARK"); wrong && bug == Bug::Hang && mark != nullptr)
    close(creat(mark, S_IRUSR));
  while (wrong && bug == Bug::Hang)
    pause();

  std::vector<std::pair<cl_mem, Words>> inputs;
  for (auto [index, buffer] : state.buffers)
    if (wrong && buffer != nullptr)
      inputs.emplace_back(buffer, readWords(queue, buffer, waitCount, waits));
  cl_int status =
      real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waitCount, waits, event);
  for (const auto& [buffer, before] : inputs) {
    real.clFinish(queue);
    Words after = readWords(queue, buffer, 0, nullptr);
    if (!spoil(before, after))
      continue;
    real.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, after.size() * sizeof(cl_uint), after.data(), 0, nullptr,
                              nullptr);
    break;
  }
  return status;
}

void plantBug(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = getPlatformInfo;
  switch (bug) {
  case Bug::None: break;
  case Bug::PitchedRead: table.clEnqueueReadBufferRect = readBufferRect; break;
  case Bug::LostOrigin: loseOrigins(table); break;
  case Bug::LoopBarrier: table.clCreateProgramWithSource = createProgram; break;
  case Bug::ShortTransfer:
    table.clEnqueueWriteBuffer = writeBuffer;
    table.clEnqueueCopyBuffer = copyBuffer;
    table.clEnqueueFillBuffer = fillBuffer;
    break;
  default:
    table.clCreateBuffer = createBuffer<&cl_icd_dispatch::clCreateBuffer>;
    table.clCreateSubBuffer = createBuffer<&cl_icd_dispatch::clCreateSubBuffer>;
    table.clCreateKernel = createKernel;
    table.clSetKernelArg = setKernelArg;
    table.clEnqueueNDRangeKernel = launchKernel;
  }
}

cl_platform_id openRealPlatform() {
  const auto* name = std::find(bugNames.begin(), bugNames.end(), variable("FAULTY_DRIVER_BUG"));
  if (name == bugNames.end())
    giveUp("FAULTY_DRIVER_BUG names no bug");
  bug = static_cast<Bug>(name - bugNames.begin());

  void* library = dlopen(variable("FAULTY_DRIVER_OVER", "libpocl.so.2").c_str(), RTLD_NOW);
  if (library == nullptr)
    giveUp(dlerror());
  auto* find = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<decltype(&clIcdGetPlatformIDsKHR)>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);

  // All handles of a driver begin with the address of one table, which may be read-only. Only the entries of
  // OpenCL 1.2 are sure to be there.
  auto* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  constexpr size_t tableBytes = offsetof(cl_icd_dispatch, clGetExtensionFunctionAddressForPlatform);
  std::memcpy(&real, table, tableBytes);
  size_t offsetInPage = reinterpret_cast<uintptr_t>(table) % getpagesize();
  mprotect(reinterpret_cast<char*>(table) - offsetInPage, offsetInPage + tableBytes, PROT_READ | PROT_WRITE);
  plantBug(*table);
  return platform;
}

cl_int getPlatformIds(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  static cl_platform_id platform = openRealPlatform();
  if (capacity > 0 && platforms != nullptr)
    platforms[0] = platform;
  if (count != nullptr)
    *count = 1;
  return CL_SUCCESS;
}

} // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void*>(getPlatformIds);
  return std::string_view(name) == "clGetPlatformInfo" ? reinterpret_cast<void*>(getPlatformInfo) : nullptr;
}
