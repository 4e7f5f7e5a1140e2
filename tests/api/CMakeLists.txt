file(GLOB sources CONFIGURE_DEPENDS *.cpp)
clarify_add_gtest(api_tests SOURCES ${sources} LIBRARIES rapidcheck)
clarify_add_pytest(api_processes)
