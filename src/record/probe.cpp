#include "record/probe.hpp"

#include "devices/macros.hpp"
#include "record/session.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/installation.hpp"
#include "support/option_words.hpp"
#include "support/word_pointers.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace clarify::record {
namespace {

/// What the command writes to descriptor 3. A driver may print to the other two, which are thrown away.
std::string outputOf(std::vector<std::string> words) {
  std::vector<char*> arguments = pointersTo(words);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return {};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], 3);
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  int error = posix_spawn(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], buffer.data(), buffer.size()))) > 0;)
    output.append(buffer.data(), count);
  close(ends[0]);
  if (error == 0)
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return output;
}

/// The arguments of clarify-probe that name the device, or the one that it is a part of.
std::vector<std::string> addressOf(cl_device_id device) {
  while (auto* parent = ask<cl_device_id, &Table::clGetDeviceInfo>(device, CL_DEVICE_PARENT_DEVICE))
    device = parent;
  for (const Platform& platform : vendorPlatforms()) {
    std::vector<cl_device_id> all = devicesOf(platform.handle);
    if (auto found = std::ranges::find(all, device); found != all.end())
      return {platform.library, std::to_string(platform.index), std::to_string(found - all.begin())};
  }
  return {};
}

std::string identityOf(const devices::Description& description) {
  std::string identity;
  for (const char* query : {"CL_PLATFORM_NAME", "CL_PLATFORM_VERSION", "CL_DEVICE_NAME", "CL_DEVICE_VERSION",
                            "CL_DRIVER_VERSION", "CL_DEVICE_EXTENSIONS"})
    identity += description.text(query) + '\n';
  return identity;
}

/// Nothing if the probe's kernel did not run.
std::optional<devices::Description> probe(cl_device_id device, const std::string& identity, const std::string& options,
                                          const std::vector<std::string>& names) {
  std::string key = "probe of " + identity + options;
  for (const std::string& name : names)
    key += '\n' + name;
  if (std::optional<std::string> cached = runtime::loadFromCache(key))
    return devices::fromJson(*cached);

  std::vector<std::string> words = addressOf(device);
  if (words.empty())
    return std::nullopt;
  words.insert(words.begin(), std::filesystem::path(runtime::compilerLibraryPath()).replace_filename("clarify-probe"));
  words.push_back(options);
  words.insert(words.end(), names.begin(), names.end());
  try {
    session::enter(Activity::Phase::Unrecorded, "a small kernel of Clarify's that asks for its macros");
    std::string json = outputOf(std::move(words));
    session::enter(Activity::Phase::Program);
    devices::Description description = devices::fromJson(json);
    if (description.macros.empty() || identityOf(description) != identity)
      return std::nullopt;
    runtime::storeInCache(key, json);
    return description;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::string optionsOnMacros(const std::string& options) {
  std::string kept;
  for (const std::string& word : splitOptions(options).words)
    if (word.starts_with("-cl-std=") || word == "-cl-fast-relaxed-math" || word == "-cl-finite-math-only")
      kept += word + ' ';
  return kept;
}

} // namespace

const devices::Description& descriptionOf(cl_device_id device) {
  static std::map<cl_device_id, devices::Description> known;
  auto [entry, isNew] = known.try_emplace(device);
  if (isNew) {
    devices::Description live = devices::describeQueries(device);
    entry->second = probe(device, identityOf(live), "", {}).value_or(live);
    // Limits follow the driver's settings, and those of a part differ from the whole device's.
    for (auto& [query, answer] : live.answers)
      entry->second.answers[query] = std::move(answer);
  }
  return entry->second;
}

std::vector<capture::Macro> macrosOf(cl_device_id device, const std::set<std::string>& names,
                                     const std::string& options) {
  static std::map<std::pair<cl_device_id, std::string>, std::map<std::string, std::optional<std::string>>> answers;
  const devices::Description& description = descriptionOf(device);
  std::string probeOptions = optionsOnMacros(options);
  auto& known = answers[{device, probeOptions}];
  auto learn = [&](const devices::Description& from, const std::string& name) {
    auto macro = from.macros.find(name);
    known[name] = macro != from.macros.end() ? std::optional(macro->second) : std::nullopt;
  };

  std::vector<std::string> unknown;
  for (const std::string& name : names) {
    bool wasAsked = description.macros.contains(name) || std::ranges::count(devices::tellingMacros(), name) != 0;
    if (probeOptions.empty() && !description.macros.empty() && wasAsked)
      learn(description, name);
    else if (!known.contains(name))
      unknown.push_back(name);
  }
  if (!unknown.empty() && !description.macros.empty())
    if (std::optional<devices::Description> probed = probe(device, identityOf(description), probeOptions, unknown))
      for (const std::string& name : unknown)
        learn(*probed, name);

  std::vector<capture::Macro> macros;
  for (const std::string& name : names)
    if (auto macro = known.find(name); macro != known.end())
      macros.push_back({name, macro->second});
  return macros;
}

} // namespace clarify::record
