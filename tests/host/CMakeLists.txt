clarify_add_pytest(host_checks)

clarify_add_gtest(watch_tests SOURCES region_test.cpp order_test.cpp ${PROJECT_SOURCE_DIR}/src/watch/region.cpp
                                      ${PROJECT_SOURCE_DIR}/src/watch/order.cpp LIBRARIES rapidcheck)
