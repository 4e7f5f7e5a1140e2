add_library(clarify_devices STATIC choice.cpp description.cpp installed.cpp macros.cpp probe.cpp queries.cpp)
target_compile_definitions(clarify_devices PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(clarify_devices PRIVATE clarify_fmt nlohmann_json::nlohmann_json)
