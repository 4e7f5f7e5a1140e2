#include "cli/command_line.hpp"
#include "cli/help.hpp"
#include "cli/run.hpp"

#include <fmt/core.h>

namespace clarify::cli {
namespace {

// As for env(1) and timeout(1).
constexpr int notExecutableStatus = 126;
constexpr int notFoundStatus = 127;

int execute(std::span<char*> arguments) {
  CommandLine line;
  try {
    line.parse(arguments);
    if (line.invocation.has("--help"))
      fmt::print("{}", helpText(*line.subcommand));
    else if (line.invocation.has("--version"))
      fmt::print("clarify " CLARIFY_VERSION "\n");
    else
      return line.subcommand->run(line.invocation);
    return 0;
  } catch (const StartError& error) {
    report::say(error.what());
    return error.code() == std::errc::no_such_file_or_directory ? notFoundStatus : notExecutableStatus;
  } catch (const std::invalid_argument& error) {
    report::say(error.what());
    report::printToStderr(fmt::format("See `{} --help`.\n", commandOf(*line.subcommand)));
  } catch (const std::exception& error) {
    report::say(error.what());
  }
  return ownFailureStatus;
}

} // namespace
} // namespace clarify::cli

int main(int argc, char** argv) { return clarify::cli::execute({argv, static_cast<std::size_t>(argc)}); }
