find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
set(clarify_llvm_root ${LLVM_INSTALL_PREFIX})

# Debian's CMake targets for Clang pull in the shared libLLVM, so the archives are named directly.
set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema APINotes Analysis AnalysisLifetimeSafety
                   ASTMatchers Edit AST Lex Basic Support)
list(TRANSFORM clang_archives REPLACE "(.+)" "${clarify_llvm_root}/lib/libclang\\1.a")
llvm_map_components_to_libnames(llvm_archives ${LLVM_NATIVE_ARCH}CodeGen ${LLVM_NATIVE_ARCH}AsmParser
  OrcJIT Passes Linker BitWriter BitReader IRReader Coverage LTO Option WindowsDriver FrontendDriver FrontendHLSL
  FrontendOpenMP Plugins)

add_subdirectory(library/packer)
find_library(clarify_sleef sleef REQUIRED)
find_file(clarify_libclc nvptx64--.bc PATHS /usr/lib/clc REQUIRED)
set(built_ins ${CMAKE_CURRENT_BINARY_DIR}/built-ins.a)
set(clang_headers ${clarify_llvm_root}/lib/clang/${LLVM_VERSION_MAJOR}/include)
add_custom_command(OUTPUT ${built_ins} VERBATIM
  COMMAND clarify-pack-built-ins ${built_ins} ${clarify_libclc} ${clarify_built_in_bitcode}
  DEPENDS clarify-pack-built-ins ${clarify_libclc} clarify_built_in_bitcode ${clarify_built_in_bitcode})
add_library(clarify_embedded_files STATIC library/embedded_files.cpp)
target_include_directories(clarify_embedded_files SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(clarify_embedded_files PRIVATE CLARIFY_CLANG_HEADERS="${clang_headers}"
                                                          CLARIFY_BUILT_INS="${built_ins}")
set_source_files_properties(library/embedded_files.cpp PROPERTIES OBJECT_DEPENDS ${built_ins})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/library/(packer/.*|embedded_files)\\.cpp$")
add_library(clarify_compiler_objects OBJECT ${sources})
target_include_directories(clarify_compiler_objects SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(clarify_compiler_objects PUBLIC clarify_embedded_files ${clang_archives} ${llvm_archives}
                                                      clarify_fmt)
# LLVM's package names Z3, which is unused and would bring a shared libstdc++. SLEEF is only ever found by name.
target_link_options(clarify_compiler_objects PUBLIC LINKER:--no-as-needed,${clarify_sleef},--as-needed)
# Nearly all of a compilation's time is spent inside LLVM's archives, so more than -O1 here only slows our own build.
target_compile_options(clarify_compiler_objects PRIVATE -O1)

# The other two are gdb's JIT interface, which it must find in a stripped library too.
clarify_guest_library(clarify-compiler SOURCES ../support/no_exit_destructors.cpp
                      EXPORTS clarifyCompiler __jit_debug_descriptor __jit_debug_register_code)
target_link_libraries(clarify-compiler PRIVATE clarify_compiler_objects)
