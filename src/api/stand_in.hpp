#pragma once

#include "api/info_writer.hpp"
#include "devices/queries.hpp"

#include <functional>

/// The API's side of runtime::StandIn.
namespace clarify::api {

/// Answers a query of the platform, the device or a kernel's work-groups as the device that Clarify stands in for
/// would, within what `own` says that Clarify can do.
void answerAsStandIn(devices::Query::Subject subject, cl_uint name, InfoWriter out,
                     const std::function<void(InfoWriter)>& own);

/// devices::StandIn
cl_int CL_API_CALL clStandInCLARIFY(const char* description);

} // namespace clarify::api
