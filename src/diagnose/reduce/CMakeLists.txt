find_package(cereal REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clarify_reduce STATIC ${sources})
target_link_libraries(clarify_reduce PRIVATE clarify_diagnose clarify_source_text cereal::cereal)
# Its time goes into the trials, so more than -O1 only slows our own build.
target_compile_options(clarify_reduce PRIVATE -O1)
