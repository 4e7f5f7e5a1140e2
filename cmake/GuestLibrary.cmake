# A shared library that is loaded into the user's process. It brings its own C++ runtime and exports only the
# symbols named after EXPORTS: a second LLVM or a newer libstdc++ in the same process must never see ours.
function(clarify_guest_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;EXPORTS" ${ARGN})
  add_library(${name} MODULE ${ARG_SOURCES})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARG_EXPORTS}; local: *; };\n")
  target_link_options(${name} PRIVATE -static-libstdc++ LINKER:--version-script=${script} LINKER:--no-undefined
                                      LINKER:-z,nodelete LINKER:--build-id)
  install(TARGETS ${name} DESTINATION lib/clarify)
endfunction()
