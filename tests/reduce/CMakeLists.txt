clarify_add_pytest(reduce)

clarify_add_gtest(reduce_tests SOURCES source_test.cpp LIBRARIES clarify_reduce rapidcheck ENVIRONMENT RC_PARAMS=seed=1)
