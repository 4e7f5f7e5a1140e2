add_executable(host-overhead overhead.cpp)
target_include_directories(host-overhead PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(host-overhead PRIVATE clarify_test_device clarify_fmt)
