file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(generate-kernels ${sources})
target_link_libraries(generate-kernels PRIVATE clarify_test_device clarify_fmt)
# A platform that brings a newer libstdc++ cannot load into a process that already has the system's.
target_link_options(generate-kernels PRIVATE -static-libstdc++)

clarify_add_pytest(generated_kernels)
