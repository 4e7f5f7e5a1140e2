find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)

# The tests are dominated by the time to compile them, not to run them.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

set(clarify_vendors ${PROJECT_BINARY_DIR}/lib/clarify/vendors/)

# A GoogleTest program, build/tests/bin/<name>. Through the ICD loader it sees Clarify and no other platform,
# whether CTest starts it or a person does.
#
#   clarify_add_gtest(api_tests SOURCES buffer_test.cpp [LIBRARIES rapidcheck] [ENVIRONMENT CLARIFY_CHECKS=none])
function(clarify_add_gtest name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;ENVIRONMENT" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE clarify_test_main clarify_test_device ${ARG_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARG_ENVIRONMENT}" TIMEOUT 900)
endfunction()

# The test_*.py files of the calling folder, with the fixtures of tests/conftest.py.
function(clarify_add_pytest name)
  add_test(NAME ${name} COMMAND /usr/bin/python3 -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CLARIFY_TEST_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
