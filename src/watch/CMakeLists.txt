file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/preload\\.cpp$")
add_library(clarify_watch OBJECT ${sources})
target_link_libraries(clarify_watch PUBLIC clarify_report)

clarify_guest_library(clarify-preload SOURCES host/preload.cpp
  EXPORTS clarifyHeapMap malloc calloc realloc free memalign aligned_alloc posix_memalign valloc malloc_usable_size)
target_compile_options(clarify-preload PRIVATE -fno-exceptions)
