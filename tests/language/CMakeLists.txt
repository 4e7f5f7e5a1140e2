file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
# Many of these feed built-ins values that the checks would rightly report.
clarify_add_gtest(language_tests SOURCES ${sources} LIBRARIES clarify_runtime ENVIRONMENT CLARIFY_CHECKS=none)
clarify_add_pytest(language_locations)
