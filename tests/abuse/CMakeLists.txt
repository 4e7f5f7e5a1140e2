clarify_add_gtest(fuzz_tests SOURCES fuzz_test.cpp LIBRARIES clarify_runtime)
clarify_add_gtest(thread_tests SOURCES threads_test.cpp)
clarify_add_pytest(abuse)
