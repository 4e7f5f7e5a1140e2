file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clarify_diagnose STATIC ${sources})
target_compile_definitions(clarify_diagnose PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(clarify_diagnose PUBLIC clarify_capture PRIVATE clarify_devices clarify_runtime)
