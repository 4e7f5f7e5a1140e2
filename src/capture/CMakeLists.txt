find_program(FLATC flatc REQUIRED)
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated/capture)
add_custom_command(
  OUTPUT ${generated}/capture_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/capture.fbs
  DEPENDS capture.fbs)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clarify_capture STATIC ${sources} ${generated}/capture_generated.h)
set_source_files_properties(hash_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
target_include_directories(clarify_capture SYSTEM PRIVATE ${generated})
target_link_libraries(clarify_capture PUBLIC clarify_report PRIVATE ${ZSTD_ARCHIVE})
