cmake_minimum_required(VERSION 3.25)
project(Clarify VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# The build tree has the layout of an installed one, so that the parts find each other by relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clarify)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror -ffunction-sections -fdata-sections)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
add_link_options(-fuse-ld=lld-22 LINKER:--gc-sections)
include_directories(${PROJECT_SOURCE_DIR}/src)

include(cmake/GuestLibrary.cmake)
include(cmake/Dependencies.cmake)
enable_testing()

foreach(part support report devices capture builtins compiler runtime api watch diagnose diagnose/reduce record cli)
  add_subdirectory(src/${part})
endforeach()
add_subdirectory(tests)
add_subdirectory(bench)
add_subdirectory(examples)
add_subdirectory(packaging)
