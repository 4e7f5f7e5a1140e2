file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/icd\\.cpp$")
add_library(clarify_api STATIC ${sources})
target_compile_options(clarify_api PRIVATE -fno-c++-static-destructors)
target_link_libraries(clarify_api PUBLIC clarify_runtime)

clarify_guest_library(clarify_icd SOURCES icd.cpp EXPORTS clGetExtensionFunctionAddress clGetLayerInfo clInitLayer)
set_target_properties(clarify_icd PROPERTIES OUTPUT_NAME clarify)
target_link_libraries(clarify_icd PRIVATE clarify_watch clarify_api clarify_report)

file(GENERATE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vendors/clarify.icd CONTENT "$<TARGET_FILE:clarify_icd>\n")
