clarify_add_gtest(capture_tests SOURCES format_test.cpp LIBRARIES clarify_capture zstd)
target_compile_definitions(capture_tests PRIVATE SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.clcap")

clarify_add_pytest(recording)
