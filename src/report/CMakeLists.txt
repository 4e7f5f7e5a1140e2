find_library(DW_LIBRARY dw REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(clarify_report STATIC ${sources})
target_compile_definitions(clarify_report PRIVATE CLARIFY_VERSION="${PROJECT_VERSION}")
target_link_libraries(clarify_report PUBLIC clarify_fmt Threads::Threads
                                     PRIVATE nlohmann_json::nlohmann_json ${DW_LIBRARY} ${CMAKE_DL_LIBS})
