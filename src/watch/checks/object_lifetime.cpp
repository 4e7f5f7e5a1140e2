#include "watch/checks/object_lifetime.hpp"

#include "watch/checks/unordered_commands.hpp"
#include "watch/complaint.hpp"

#include <fmt/core.h>

namespace clarify::watch::object_lifetime {
namespace {

/// The call fails whether this check is on or not, so without it the finding is one of a failed call.
Check refusingCheck() { return isOn(Check::ObjectLifetime) ? Check::ObjectLifetime : Check::ApiError; }

std::string withArticle(Kind kind) { return fmt::format("{} {}", kind == Kind::Event ? "an" : "a", nounFor(kind)); }

/// Copies what it needs first, since asking a query for its site gives up the lock.
std::vector<report::Location> historyOf(Call& call, const Handle& handle) {
  std::vector<report::Location> places = {at("released", handle.released, "its last reference is released here"),
                                          at("created", handle.created)};
  places.insert(places.begin(), at("used", call.site()));
  return places;
}

constexpr const char* retainAdvice = "release it only after its last use, or retain it for each owner of the handle";

} // namespace

void onBadHandle(Call& call, const void* address, Kind wanted) {
  const Handle* handle = findHandle(address);
  if (handle == nullptr)
    complain({.check = refusingCheck(),
              .message = fmt::format("{} is given {} for {}, which was never a handle", call.function(), address,
                                     withArticle(wanted)),
              .advice =
                  "see that the variable is initialised, and that the handle is passed rather than its address or "
                  "the host's data",
              .locations = {at("used", call.site())}});
  else if (handle->kind != wanted)
    complain({.check = refusingCheck(),
              .message = fmt::format("{} is given {} where it needs {}", call.function(), withArticle(handle->kind),
                                     withArticle(wanted)),
              .advice = "check the order of the arguments, and any cast on this one",
              .locations = {at("used", call.site()), at("created", handle->created)}});
  else
    complain({.check = refusingCheck(),
              .message = fmt::format("{} is given {} that has been released", call.function(), withArticle(wanted)),
              .advice = retainAdvice,
              .locations = historyOf(call, *handle)});
}

void onUseWithoutReference(Call& call, const Handle& handle) {
  if (handle.handedBack || handle.kind == Kind::Device)
    return;
  complain({.check = Check::ObjectLifetime,
            .severity = Severity::Warning,
            .message = fmt::format("{} is given {} that has been released", call.function(), withArticle(handle.kind)),
            .detail = "it works here only because another object still refers to it",
            .advice = retainAdvice,
            .locations = historyOf(call, handle)});
}

void onReleasedAgain(Call& call, const Handle& handle) {
  complain({.check = refusingCheck(),
            .message = fmt::format("{} is released more often than it was retained", withArticle(handle.kind)),
            .advice = "release it once for its creation and once for each clRetain call; a copy of a handle is not a "
                      "reference",
            .locations = historyOf(call, handle)});
}

void onArgumentReplaced(const KernelArgument& former, KernelArgument& given) {
  given.thread = std::this_thread::get_id();
  if (former.kind != KernelArgument::Kind::Unset && !former.launched && former.thread != given.thread &&
      former.bits != given.bits) {
    given.overtaken = former.thread;
    given.overtakenSite = former.site;
  }
}

void vetArgument(Call& call, Kernel& kernel, std::size_t index) {
  KernelArgument& argument = kernel.arguments[index];
  argument.launched = true;
  if (argument.overtaken != std::thread::id() && argument.overtaken == std::this_thread::get_id()) {
    argument.overtaken = {};
    complain({.check = Check::ObjectLifetime,
              .kernel = kernel.name,
              .message = fmt::format("two threads give arguments to one kernel object at once: {} was replaced before "
                                     "the thread that set it could launch",
                                     kernel.argumentName(index)),
              .advice =
                  "give each thread its own kernel object (clCreateKernel or clCloneKernel), or hold one lock from "
                  "the first clSetKernelArg to the launch",
              .locations = {at("launched", call.site(), "launched with the other thread's value"),
                            at("set", argument.overtakenSite, "this thread sets it"),
                            at("replaced", argument.site, "the other thread replaces it")}});
  }

  const Handle* handle = argument.kind == KernelArgument::Kind::Object ? findHandle(bytesAt(argument.bits)) : nullptr;
  bool isReused = handle != nullptr && handle->generation != argument.generation;
  bool isReleased = isReused || (handle != nullptr && handle->object == nullptr);
  if (!isReleased && (argument.kind != KernelArgument::Kind::Svm || !argument.svmBlock.expired()))
    return;
  complain({.check = refusingCheck(),
            .kernel = kernel.name,
            .message = fmt::format("{} has been {} since it was set", kernel.argumentName(index),
                                   isReleased ? "released" : "freed"),
            .advice = "keep it until the last launch that uses it has been enqueued: a kernel does not keep its "
                      "arguments alive",
            .locations = {at("launched", call.site(), "launched without it"),
                          at("released", isReleased && !isReused ? handle->released : CallSite::Unknown),
                          at("set", argument.site)}});
  throw Refusal{CL_INVALID_KERNEL_ARGS};
}

std::shared_ptr<Storage> vetSvmFree(Call& call, const void* pointer, const Clock& after) {
  std::shared_ptr<Storage> block = svmBlockAt(addressOf(pointer));
  if (!block || block->svmAddress != addressOf(pointer)) {
    complain(
        {.check = refusingCheck(),
         .message = fmt::format("{} is given {}, which is not the start of a live SVM block", call.function(), pointer),
         .advice = "free exactly the pointer that clSVMAlloc returned, once",
         .locations = {at("freed", call.site())}});
    throw Refusal{CL_INVALID_VALUE};
  }
  if (std::optional<CallSite> user = unordered_commands::useNotFollowedBy(*block, after))
    complain({.check = Check::ObjectLifetime,
              .message = fmt::format("{} is freed while a command may still be using it", block->name()),
              .advice = "wait for the command first, or free the block with clEnqueueSVMFree behind it: clSVMFree does "
                        "not wait",
              .locations = {at("freed", call.site()), at("enqueued", *user, "nothing has waited for this"),
                            at("created", block->created)}});
  return block;
}

} // namespace clarify::watch::object_lifetime
