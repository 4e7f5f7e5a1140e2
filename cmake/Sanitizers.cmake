# The presets `asan` and `tsan` build all but the compiler library with -fsanitize=${CLARIFY_SANITIZE}. That library is
# mostly LLVM's archives, which are not instrumented, and its objects then come from the compiler's cache.
set(sanitized $<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>)
add_compile_options("$<${sanitized}:-fsanitize=${CLARIFY_SANITIZE};-fno-sanitize-recover=all;-O0;-gline-tables-only>")
add_link_options($<${sanitized}:-fsanitize=${CLARIFY_SANITIZE}>)

# The pytest suites load our libraries into programs that are not instrumented, so they preload the runtime.
if(CLARIFY_SANITIZE MATCHES address)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET runtime PARENT_PATH folder)
  add_link_options("$<${sanitized}:-shared-libsan;LINKER:-rpath,${folder}>")
  file(CREATE_LINK ${runtime} ${PROJECT_BINARY_DIR}/sanitizer-runtime.so SYMBOLIC)
endif()

function(clarify_finish_sanitizers)
  set_target_properties(clarify-compiler clarify_compiler_objects clarify_embedded_files clarify-pack-built-ins
                        clarify_fmt clarify-preload PROPERTIES UNSANITIZED ON)
  # Its signal handlers may call no library, so not a sanitizer's either.
  file(GLOB guard ${PROJECT_SOURCE_DIR}/src/watch/guard/*.cpp)
  set_source_files_properties(${guard} TARGET_DIRECTORY clarify_watch PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2"
                                                                      SKIP_PRECOMPILE_HEADERS ON)
  # A sanitizer's runtime is in the executable, and must see the C++ library's locks.
  foreach(library clarify_icd clarify-recorder)
    get_target_property(options ${library} LINK_OPTIONS)
    list(REMOVE_ITEM options -static-libstdc++ LINKER:--no-undefined)
    set_target_properties(${library} PROPERTIES LINK_OPTIONS "${options}")
  endforeach()
  # Unoptimised, most of the time goes on these headers.
  foreach(part clarify_report clarify_runtime clarify_api clarify_watch)
    target_precompile_headers(${part} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex>
                                              <thread> <unordered_map> <fmt/core.h>)
  endforeach()
endfunction()
cmake_language(DEFER CALL clarify_finish_sanitizers)
