find_package(cereal REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(clarify_runtime STATIC ${sources})
target_compile_definitions(clarify_runtime PRIVATE CLARIFY_VERSION="${PROJECT_VERSION}")
# Workers may still be running, and the application may still call us, while the process exits.
target_compile_options(clarify_runtime PRIVATE -fno-c++-static-destructors)
target_link_libraries(clarify_runtime PUBLIC clarify_devices clarify_report clarify_fmt Threads::Threads ${CMAKE_DL_LIBS} PRIVATE cereal::cereal)

configure_file(inspect/clarify_gdb.py ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/clarify_gdb.py COPYONLY)
install(FILES inspect/clarify_gdb.py DESTINATION lib/clarify)
