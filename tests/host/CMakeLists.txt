clarify_add_pytest(host_checks)

clarify_add_gtest(watch_tests SOURCES region_test.cpp order_test.cpp heap_map_test.cpp
                                      ${PROJECT_SOURCE_DIR}/src/watch/region.cpp
                                      ${PROJECT_SOURCE_DIR}/src/watch/order.cpp LIBRARIES rapidcheck)
add_dependencies(watch_tests clarify-preload)
set_source_files_properties(heap_map_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            CLARIFY_PRELOAD="$<TARGET_FILE:clarify-preload>")
