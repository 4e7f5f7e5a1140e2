clarify_add_gtest(diagnose_tests SOURCES judge_test.cpp latitude_test.cpp pattern_test.cpp LIBRARIES clarify_diagnose rapidcheck)
# Like the command, it finds the compiler in ../lib/clarify.
set_target_properties(diagnose_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(diagnose_tests clarify-compiler)

clarify_add_pytest(replay)
