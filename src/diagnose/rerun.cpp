#include "diagnose/rerun.hpp"

#include "diagnose/svm_pointers.hpp"
#include "report/diversion.hpp"

#include <cstring>

namespace clarify::diagnose {

void execute(runtime::Executable& executable, runtime::Launch launch, const Command& command,
             const Replicas& replicas) {
  SvmPointers pointers;
  std::vector<Replica*> svm;
  for (const auto& [id, replica] : replicas)
    if (const capture::Memory& memory = command.memory.at(id); memory.svmAddress != 0) {
      pointers.add(memory, replica->data());
      svm.push_back(replica.get());
    }
  for (runtime::Argument& argument : launch.arguments)
    if (auto* value = std::get_if<runtime::ValueArgument>(&argument))
      pointers.translate(std::as_writable_bytes(std::span(value->bytes)));
  for (Replica* replica : svm) {
    replica->touch();
    pointers.translate(replica->bytes());
  }
  try {
    executable.run(launch);
  } catch (const std::runtime_error& error) {
    throw Unjudgeable(error.what());
  }
  for (Replica* replica : svm)
    pointers.restore(replica->bytes());
}

std::vector<capture::Id> outputsOf(const Command& command, const compiler::KernelInfo& kernel) {
  std::vector<capture::Id> roots;
  const std::vector<capture::Argument>& arguments = command.launch()->arguments;
  for (std::size_t index = 0; index < std::min(arguments.size(), kernel.parameters.size()); ++index)
    if (arguments[index].kind == capture::Argument::Kind::Memory && arguments[index].memory != 0 &&
        mayWrite(kernel.parameters[index]))
      roots.push_back(rootOf(command.memory.at(arguments[index].memory)));
  for (const auto& [id, memory] : command.memory)
    if (memory.svmAddress != 0)
      roots.push_back(id);
  std::ranges::sort(roots);
  roots.erase(std::ranges::unique(roots).begin(), roots.end());
  return roots;
}

Reruns::Reruns(const Command& command, BuiltProgram& program, BuiltProgram::Kernel& kernel, const Replicas& replayed)
    : command_(command), program_(program), kernel_(kernel), outputs_(outputsOf(command, kernel.info())),
      replicas_(replayed) {
  for (const capture::Id root : outputs_)
    replicas_[root] = std::make_shared<Replica>(command.memory.at(root).sizeBytes, true);
  launch_ = bindLaunch(command, kernel, replicas_);
  for (runtime::Argument& argument : launch_.arguments)
    if (auto* memory = std::get_if<runtime::MemoryArgument>(&argument))
      memory->shadow = nullptr;
}

void Reruns::run(runtime::Executable& executable, runtime::Launch launch) {
  for (const capture::Snapshot& before : command_.begin.before)
    if (std::ranges::binary_search(outputs_, before.memory)) {
      replicas_.at(before.memory)->touch();
      replicas_.at(before.memory)->load(before.contents);
    }
  const report::Diversion dropped({Check::OutOfBounds, Check::Hang});
  execute(executable, std::move(launch), command_, replicas_);
}

void Reruns::plain() {
  runtime::Launch launch = launch_;
  launch.plain = true;
  run(program_.executable(), std::move(launch));
}

void Reruns::inGroupsOf(const capture::Size3& localSize) {
  runtime::Launch launch = launch_;
  launch.range.local = localSize;
  run(program_.executable(), std::move(launch));
}

template <class T> void Reruns::probe(compiler::ProbeKind kind, T& parameter) {
  const runtime::Allocation block(sizeof parameter);
  std::memcpy(block.data(), &parameter, sizeof parameter);
  runtime::Launch launch = launch_;
  launch.kernelIndex = 0;
  launch.arguments.emplace_back(runtime::MemoryArgument{block.data(), block.size()});
  run(kernel_.probe(kind).executable, std::move(launch));
  std::memcpy(&parameter, block.data(), sizeof parameter);
}

void Reruns::disturbed(compiler::ProbeKind kind, compiler::Disturbance disturbance) { probe(kind, disturbance); }

void Reruns::exploitingOverflow(std::uint32_t useGroups) { probe(compiler::ProbeKind::Overflow, useGroups); }

compiler::StoreTrace Reruns::trace(capture::Id root, std::uint64_t offsetBytes) {
  compiler::StoreTrace found{reinterpret_cast<std::uint64_t>(bytesOf(root) + offsetBytes)};
  probe(compiler::ProbeKind::Trace, found);
  return found;
}

} // namespace clarify::diagnose
