set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(workloads ${sources})
target_include_directories(workloads PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(workloads PRIVATE KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
target_link_libraries(workloads PRIVATE clarify_test_device clarify_fmt)
# A platform that brings a newer libstdc++ cannot load into a process that already has the system's.
target_link_options(workloads PRIVATE -static-libstdc++)

add_subdirectory(host)

# Every workload must verify, and be silent under all checks.
add_test(NAME workloads COMMAND ${PROJECT_BINARY_DIR}/bin/clarify $<TARGET_FILE:workloads> 0 all)
set_tests_properties(workloads PROPERTIES ENVIRONMENT CLARIFY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
