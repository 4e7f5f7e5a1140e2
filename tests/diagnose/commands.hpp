#pragma once

#include "diagnose/judge.hpp"

#include <CL/cl.h>

#include <cstring>

namespace clarify::diagnose::test {

using Kind = Judgement::Kind;

template <class T> capture::Contents contentsOf(const std::vector<T>& values) {
  return capture::Contents::of(std::as_bytes(std::span(values)));
}

/// Builds the launch of a kernel `k`. Its objects have the ids 1, 2 and so on.
class Launching {
public:
  explicit Launching(std::uint64_t items, std::optional<std::uint64_t> groupItems = 16) {
    launch_ = {.kernel = "k", .global = {items, 1, 1}, .subGroupSize = 16};
    if (groupItems)
      launch_.local = {*groupItems, 1, 1};
    command_.device = std::make_shared<capture::Device>();
  }

  template <class T> Launching& buffer(const std::vector<T>& values, std::optional<capture::Image> image = {}) {
    const capture::Id id = command_.memory.size() + 1;
    command_.memory[id] = {
        .id = id, .flags = CL_MEM_READ_WRITE, .sizeBytes = values.size() * sizeof(T), .image = image};
    command_.begin.before.push_back({id, contentsOf(values)});
    launch_.arguments.push_back({.kind = capture::Argument::Kind::Memory, .memory = id});
    return *this;
  }

  Launching& argument(capture::Argument argument) {
    launch_.arguments.push_back(std::move(argument));
    return *this;
  }

  Command of(const std::string& source, const std::string& options = "",
             std::vector<capture::Header> headers = {}) const {
    static capture::Id programs = 1000;
    Command command = command_;
    command.begin.work = launch_;
    command.program = std::make_shared<capture::Program>(
        capture::Program{.id = ++programs, .units = {{1, source, options, std::move(headers)}}});
    return command;
  }

private:
  capture::Launch launch_;
  Command command_;
};

inline capture::End outputsOf(const Command& command) {
  Judge judge;
  if (const Judgement& judgement = judge.replay(command); judgement.kind != Kind::Agrees)
    throw std::runtime_error(judgement.findings.empty() ? judgement.reason : judgement.findings.front().message);
  return judge.expected();
}

inline Judgement judged(const Command& command, const capture::End& actual) {
  Judge judge;
  judge.replay(command);
  return judge.compare(actual);
}

/// Lets `change` alter the values of an object.
template <class T> void tamper(capture::End& end, capture::Id id, auto change) {
  capture::Contents& contents = std::ranges::find(end.after, id, &capture::Snapshot::memory)->contents;
  std::vector<T> values(contents.sizeBytes() / sizeof(T));
  contents.copyTo(reinterpret_cast<std::byte*>(values.data()));
  change(values);
  contents = contentsOf(values);
}

} // namespace clarify::diagnose::test
