find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
set(clarify_llvm_root ${LLVM_INSTALL_PREFIX})

# Debian's CMake targets for Clang pull in the shared libLLVM, so the archives are named directly.
set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema APINotes Analysis AnalysisLifetimeSafety
                   ASTMatchers Edit AST Lex Basic Support)
list(TRANSFORM clang_archives REPLACE "(.+)" "${clarify_llvm_root}/lib/libclang\\1.a")
llvm_map_components_to_libnames(llvm_archives ${LLVM_NATIVE_ARCH}CodeGen ${LLVM_NATIVE_ARCH}AsmParser
  OrcJIT Passes Linker BitWriter BitReader IRReader Coverage LTO Option WindowsDriver FrontendDriver FrontendHLSL
  FrontendOpenMP Plugins)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(clarify_compiler_objects OBJECT ${sources})
target_include_directories(clarify_compiler_objects SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(clarify_compiler_objects PUBLIC ${clang_archives} ${llvm_archives} clarify_fmt)
# Nearly all of a compilation's time is spent inside LLVM's archives, so more than -O1 here only slows our own build.
target_compile_options(clarify_compiler_objects PRIVATE -O1)

clarify_guest_library(clarify-compiler EXPORTS clarifyCompiler)
target_link_libraries(clarify-compiler PRIVATE clarify_compiler_objects)
