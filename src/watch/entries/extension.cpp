// A vendor's extension functions take our handles too, and we do not know their parameters. But all of those are
// integers or pointers, each passed in one word, so one thunk can translate whatever word is a handle, or points to
// some. The words past a function's last parameter are junk from the caller's registers and stack.

#include "watch/checks/host_pointer.hpp"
#include "watch/command.hpp"
#include "watch/entries/entries.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <map>

namespace clarify::watch {
namespace {

using Word = std::uintptr_t;
using Words = std::array<Word, 16>;

constexpr std::size_t mostFunctions = 256;
constexpr std::size_t longestList = 4096;

struct Extension {
  std::string name;
  void* address;
  const Driver* driver;
};

[[clang::no_destroy]] std::deque<Extension> extensions;
/// An extension's own objects, such as command buffers, and the queue that each was made for.
[[clang::no_destroy]] std::map<Word, std::weak_ptr<Object>> queuesOfObjects;

/// Empty unless all of them can be read.
std::vector<Word> peek(Word address, std::size_t count) {
  std::vector<Word> words(count);
  iovec to{words.data(), count * sizeof(Word)};
  iovec from{reinterpret_cast<void*>(address), to.iov_len};
  if (address == 0 || process_vm_readv(getpid(), &to, 1, &from, 1, 0) != static_cast<ssize_t>(to.iov_len))
    words.clear();
  return words;
}

std::shared_ptr<Object> objectAt(Word word) {
  Handle* handle = findHandle(bytesAt(word));
  return handle != nullptr && handle->object != nullptr ? handle->object->shared_from_this() : nullptr;
}

class ExtensionArguments {
public:
  explicit ExtensionArguments(const Words& given) : inner(given), given_(given) {
    for (std::size_t index = 0; index < given.size(); ++index) {
      if (!translate(inner[index]) && index != 0)
        translateList(index);
      pointees_[index] = peek(given[index], 1);
    }
  }

  /// The first of the objects that the arguments name.
  std::shared_ptr<Object> first(Kind kind) const {
    auto found = std::ranges::find(objects, kind, [](auto& object) { return object->handle->kind; });
    return found != objects.end() ? *found : nullptr;
  }

  /// The first parameter through which the driver has stored a word that `fits`.
  std::optional<std::size_t> findOutput(auto&& fits) const {
    for (std::size_t index = 2; index < given_.size(); ++index)
      if (std::vector<Word> now = peek(given_[index], 1);
          !now.empty() && now != pointees_[index] && fits(index, now[0]))
        return index;
    return std::nullopt;
  }

  /// Whether the two parameters before this one are a wait list.
  bool followsWaitList(std::size_t index) const {
    return given_[index - 1] != inner[index - 1] ||
           (given_[index - 1] == 0 && static_cast<cl_uint>(given_[index - 2]) == 0);
  }

  Words inner;
  std::vector<std::shared_ptr<Object>> objects;

private:
  bool translate(Word& word) {
    std::shared_ptr<Object> object = objectAt(word);
    if (object)
      word = addressOf(objects.emplace_back(object)->inner);
    return object != nullptr;
  }

  /// A list comes after its length.
  void translateList(std::size_t index) {
    std::size_t count = static_cast<cl_uint>(given_[index - 1]);
    std::vector<Word> list = peek(given_[index], count <= longestList ? count : 0);
    if (list.empty() || !std::ranges::all_of(list, [](Word word) { return objectAt(word) != nullptr; }))
      return;
    for (Word& word : list)
      translate(word);
    lists_[index] = std::move(list);
    inner[index] = addressOf(lists_[index].data());
  }

  const Words& given_;
  std::array<std::vector<Word>, Words().size()> lists_;
  std::array<std::vector<Word>, Words().size()> pointees_;
};

/// The extension may write whatever memory it is shown, now or later.
void loseTrack(const Object& object) {
  if (object.handle->kind == Kind::Kernel) {
    for (const KernelArgument& argument : static_cast<const Kernel&>(object).arguments)
      if (std::shared_ptr<Object> given = objectAt(argument.bits); given && given->handle->kind == Kind::Memory)
        loseTrack(*given);
  } else if (object.handle->kind == Kind::Memory) {
    Storage& storage = *static_cast<const Memory&>(object).storage;
    storage.unwritten.reset();
    if (storage.loan)
      host_pointer::forgetAll();
  }
}

/// Whether it blocked is unknown, and the checks raise no alarm if it is taken to have.
void noteCommand(Call& call, const Object& queue, const ExtensionArguments& arguments) {
  auto isEvent = [&](std::size_t index, Word word) {
    return arguments.followsWaitList(index) && peek(word, 1) == peek(addressOf(queue.inner), 1);
  };
  std::optional<std::size_t> output = arguments.findOutput(isEvent);
  auto* eventOut = output ? reinterpret_cast<cl_event*>(arguments.inner[*output]) : nullptr;
  std::vector<cl_event> waits;
  for (const std::shared_ptr<Object>& object : arguments.objects)
    if (object->handle->kind == Kind::Event)
      waits.push_back(handleOf<cl_event>(std::static_pointer_cast<Event>(object)));
  EventParameters events{static_cast<cl_uint>(waits.size()), waits.data(), eventOut};
  Command command(call, Command::Type::Opaque, reinterpret_cast<cl_command_queue>(queue.handle), events);
  command.submitAs([&](const cl_event*, cl_event* inner) {
    if (inner != nullptr)
      *inner = *eventOut;
    return CL_SUCCESS;
  });
  if (!command.isHeldBack())
    observeFinished(command.queue->order.everything());
}

/// Its name says what a function returns.
Word wrapResult(Call& call, std::string_view name, Word result, ExtensionCall& report) {
  auto startsWithAny = [&](auto... prefixes) { return (name.starts_with(prefixes) || ...); };
  if (startsWithAny("clCreateBuffer", "clCreateImage", "clCreateFrom", "clImportMemory")) {
    std::shared_ptr<Memory> memory = call.wrap(report.memory = reinterpret_cast<cl_mem>(result));
    if (memory) {
      memory->bytes = {0, ask<std::size_t>(memory->driver->table().clGetMemObjectInfo, *memory, CL_MEM_SIZE)};
      memory->storage = std::make_shared<Storage>("memory object", memory->bytes.span(), call.site());
    }
    return addressOf(handleOf<cl_mem>(memory));
  }
  if (startsWithAny("clCreateProgram"))
    return addressOf(handleOf<cl_program>(call.wrap(reinterpret_cast<cl_program>(result))));
  if (startsWithAny("clCreateEvent"))
    return addressOf(handleOf<cl_event>(call.wrap(reinterpret_cast<cl_event>(result))));
  return result;
}

Word callExtension(std::size_t slot, const Words& given) {
  const Extension& extension = (Lock(), extensions[slot]);
  std::string_view name = extension.name;
  Call call(name, Purpose::Prepare);
  Word result = 0;
  call.guard([&] {
    ExtensionArguments arguments(given);
    if (!arguments.objects.empty()) {
      Handle* subject = arguments.objects.front()->handle;
      call.resolve(subject, subject->kind, CL_SUCCESS);
    }
    {
      Unlock unlock;
      result = std::apply(
          [&](auto... words) { return reinterpret_cast<Word (*)(decltype(words)...)>(extension.address)(words...); },
          arguments.inner);
    }
    for (const std::shared_ptr<Object>& object : arguments.objects)
      loseTrack(*object);

    ExtensionCall report{.name = name, .arguments = arguments.inner};
    std::shared_ptr<Object> queue = arguments.first(Kind::Queue);
    if (name.starts_with("clEnqueue") && static_cast<cl_int>(result) == CL_SUCCESS) {
      for (Word word : given)
        if (auto made = queuesOfObjects.find(word); !queue && made != queuesOfObjects.end())
          queue = made->second.lock();
      if (queue) {
        noteCommand(call, *queue, arguments);
        report.queue = static_cast<cl_command_queue>(queue->inner);
      }
    } else if (name.starts_with("clGet")) {
      if (auto output =
              arguments.findOutput([](std::size_t, Word word) { return findByInner(bytesAt(word)) != nullptr; }))
        *reinterpret_cast<void**>(given[*output]) = handBack(*reinterpret_cast<const void**>(given[*output]));
    } else if (name.starts_with("clCreate") || name.starts_with("clImport")) {
      if (queue && result != 0)
        queuesOfObjects[result] = queue;
      result = wrapResult(call, name, result, report);
    }
    Unlock unlock;
    extension.driver->afterExtension(report);
  });
  return result;
}

template <std::size_t Slot, class... Parameters> Word thunk(Parameters... words) {
  return callExtension(Slot, {words...});
}

template <std::size_t Slot, std::size_t... Index> void* thunkAt(std::index_sequence<Index...>) {
  return reinterpret_cast<void*>(thunk<Slot, decltype(Word{Index})...>);
}

template <std::size_t... Slot> std::array<void*, mostFunctions> makeThunks(std::index_sequence<Slot...>) {
  return {thunkAt<Slot>(std::make_index_sequence<Words().size()>())...};
}

/// Null unless the function is in the driver's table, or is an extension that became such a one.
void* coreEntryFor(const Driver& driver, std::string_view name, void* address) {
  const Table& ours = dispatchTable();
  if (name == "clCreateCommandQueueWithPropertiesKHR" && driver.table().clCreateCommandQueueWithProperties != nullptr)
    return reinterpret_cast<void*>(ours.clCreateCommandQueueWithProperties);
  if (name == "clCreateProgramWithILKHR" && driver.table().clCreateProgramWithIL != nullptr)
    return reinterpret_cast<void*>(ours.clCreateProgramWithIL);
  using Slots = std::array<void*, sizeof(Table) / sizeof(void*)>;
  auto inner = std::bit_cast<Slots>(driver.table());
  auto slot = std::ranges::find(inner, address);
  return slot != inner.end() ? std::bit_cast<Slots>(ours)[slot - inner.begin()] : nullptr;
}

} // namespace

void* translateFunction(const Driver& driver, const char* name, void* address) {
  static const std::array<void*, mostFunctions> thunks = makeThunks(std::make_index_sequence<mostFunctions>());
  if (address == nullptr || std::string_view(name).starts_with("clIcd"))
    return address;
  if (void* entry = coreEntryFor(driver, name, address))
    return entry;
  std::size_t slot = std::ranges::find(extensions, address, &Extension::address) - extensions.begin();
  if (slot == mostFunctions)
    return nullptr;
  if (slot == extensions.size())
    extensions.push_back({name, address, &driver});
  return thunks[slot];
}

} // namespace clarify::watch
