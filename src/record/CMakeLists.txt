# What the command and the probe share with the recorder.
add_library(clarify_meeting STATIC meeting.cpp vendor.cpp)
target_compile_options(clarify_meeting PRIVATE -fno-c++-static-destructors)
target_link_libraries(clarify_meeting PRIVATE clarify_fmt ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(meeting|vendor|probe_main)\\.cpp$")
clarify_guest_library(clarify-recorder SOURCES ${sources} EXPORTS clGetExtensionFunctionAddress clGetLayerInfo clInitLayer)
# The program may still call us while it exits.
target_compile_options(clarify-recorder PRIVATE -fno-c++-static-destructors)
target_link_libraries(clarify-recorder PRIVATE clarify_watch clarify_capture clarify_devices clarify_meeting clarify_api
  clarify_source_text)

add_executable(clarify-probe probe_main.cpp)
set_target_properties(clarify-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(clarify-probe PRIVATE clarify_devices clarify_meeting)
# A driver may need a newer libstdc++ than the system's.
target_link_options(clarify-probe PRIVATE -static-libstdc++)
install(TARGETS clarify-probe DESTINATION lib/clarify)
add_dependencies(clarify-recorder clarify-probe)
