clarify_add_gtest(runtime_tests SOURCES allocation_test.cpp buffer_shadow_test.cpp cache_folder_test.cpp
                  gang_contest_test.cpp worker_pool_test.cpp LIBRARIES clarify_runtime)
