#pragma once

#include "support/device.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

namespace clarify::test {

/// Many of these tests break rules on purpose, and they are about the platform alone. A property's seed is fixed.
inline const bool environmentIsSet = setenv("CLARIFY_CHECKS", "none", 1) + setenv("RC_PARAMS", "seed=1", 0) == 0;

class ApiTest : public testing::Test {
protected:
  Event userEvent() const { return clCreateUserEvent(device.context(), nullptr); }

  Device device;
};

/// The answer of a `clGet*Info` function.
template <class T, class Query, class... Keys> T info(Query query, Keys&&... keys) {
  T answer{};
  check(query(keys..., sizeof answer, &answer, nullptr), "clGet*Info"); // NOLINT(bugprone-sizeof-expression)
  return answer;
}

template <class Query, class... Keys> std::string textInfo(Query query, Keys&&... keys) {
  std::size_t size = 0;
  check(query(keys..., 0, nullptr, &size), "clGet*Info");
  std::string answer(size, '?');
  check(query(keys..., size, answer.data(), nullptr), "clGet*Info");
  answer.pop_back();
  return answer;
}

/// The `errcode_ret` of a call that must give no object.
template <class Create, class... Arguments> cl_int refusal(Create create, Arguments&&... arguments) {
  cl_int code = CL_SUCCESS;
  EXPECT_EQ(create(arguments..., &code), nullptr);
  return code;
}

inline cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

} // namespace clarify::test
