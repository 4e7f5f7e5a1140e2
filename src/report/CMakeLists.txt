find_library(DW_LIBRARY dw REQUIRED)

add_library(
  clarify_report STATIC
  binary.cpp
  call_stack.cpp
  check_names.cpp
  expression_span.cpp
  journal.cpp
  json_format.cpp
  python_stack.cpp
  report.cpp
  report_file.cpp
  reporter.cpp
  settings.cpp
  symbolizer.cpp
  text_format.cpp)
target_link_libraries(clarify_report PUBLIC clarify_fmt Threads::Threads
                                     PRIVATE nlohmann_json::nlohmann_json ${DW_LIBRARY} ${CMAKE_DL_LIBS})
