#include "api/stand_in.hpp"

#include "runtime/installation.hpp"
#include "runtime/stand_in.hpp"

#include <algorithm>

namespace clarify::api {
namespace {

using devices::Query;

std::uint64_t reconcile(const Query& query, std::uint64_t theirs, const std::function<void(InfoWriter)>& own) {
  if (query.rule == Query::Rule::Theirs)
    return std::min(theirs, query.most);
  std::uint64_t ours = 0;
  own({sizeof ours, &ours, nullptr});
  if (query.rule == Query::Rule::CommonBits)
    return ours & theirs;
  return query.rule == Query::Rule::Lesser ? std::min(ours, theirs) : std::max(ours, theirs);
}

template <class T> void writeList(const Query& query, const std::vector<std::uint64_t>& theirs, InfoWriter& out) {
  std::vector<T> list;
  list.reserve(theirs.size());
  for (const std::uint64_t number : theirs)
    list.push_back(std::min(number, query.most));
  out.array<T>(list);
}

} // namespace

void answerAsStandIn(Query::Subject subject, cl_uint name, InfoWriter out, const std::function<void(InfoWriter)>& own) {
  const auto& answers = runtime::standIn().description.answers;
  const Query* query = answers.empty() ? nullptr : devices::findQuery(name);
  const auto found = query && query->subject() == subject ? answers.find(query->name) : answers.end();
  if (found == answers.end() || query->rule == Query::Rule::Ours)
    return own(out);

  const devices::Answer& theirs = found->second;
  switch (query->type) {
  case Query::Type::Uint: return out.value<cl_uint>(reconcile(*query, std::get<std::uint64_t>(theirs), own));
  case Query::Type::Ulong: return out.value<cl_ulong>(reconcile(*query, std::get<std::uint64_t>(theirs), own));
  case Query::Type::Uints: return writeList<cl_uint>(*query, std::get<std::vector<std::uint64_t>>(theirs), out);
  case Query::Type::Ulongs: return writeList<cl_ulong>(*query, std::get<std::vector<std::uint64_t>>(theirs), out);
  case Query::Type::NamesWithVersions: return own(out);
  case Query::Type::Text: break;
  }
  // Programs key their caches of binaries by the driver's version, and must keep ours apart from the real driver's.
  out.text(std::get<std::string>(theirs) + (name == CL_DRIVER_VERSION ? " Clarify " + runtime::driverVersion() : ""));
}

cl_int CL_API_CALL clStandInCLARIFY(const char* description) {
  return apiCall(__func__, [&] {
    requirePointer(description, "description");
    try {
      runtime::standInFor({devices::fromJson(description), runtime::StandIn::Purpose::Replay});
    } catch (const std::invalid_argument& error) {
      fail(CL_INVALID_VALUE, "description describes no device: {}", error.what());
    }
  });
}

} // namespace clarify::api
