find_package(OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# Debug information lets a report name the host's lines.
set(CMAKE_C_FLAGS_RELEASE "-g")

foreach(example argmin lent_memory prefix_sum smooth vector_sum)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE OpenCL::OpenCL)
endforeach()
