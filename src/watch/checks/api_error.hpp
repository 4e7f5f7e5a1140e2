#pragma once

#include "watch/command.hpp"

/// A failed call is a note, until the program is seen to depend on what the call did not do, or gives up after it.
/// Not seen: a program that goes on without any further command needing the effect, and ends with status 0.
namespace clarify::watch::api_error {

std::shared_ptr<FailedCall> onFailure(Call& call);
void onSuccess(const Call& call);
/// The failures that come next follow from a fault that has been reported.
void onExplainedFailure();

void onFailedCreation(const std::shared_ptr<FailedCall>& failure, Kind kind);
void onNullHandle(Call& call, Kind kind);
void onKernelWanted(Call& call, const Program* program);

void vet(Command& command);
void record(Command& command);

} // namespace clarify::watch::api_error
