# The library's own part, as bitcode. src/compiler packs it together with libclc's.
file(GLOB sources CONFIGURE_DEPENDS *.cl)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  # Lookup tables would become gathers, and Clang's vectors would only be split again.
  add_custom_command(OUTPUT ${name}.bc DEPFILE ${name}.d DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_C_COMPILER} --target=spir64 -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h -Wall -Werror -O2
            -fwrapv -fno-strict-aliasing -fno-jump-tables -fno-vectorize -fno-slp-vectorize -ffp-contract=off
            -cl-fp32-correctly-rounded-divide-sqrt -emit-llvm -MD -MF ${name}.d -c ${source} -o ${name}.bc)
  list(APPEND bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
endforeach()
add_custom_target(clarify_built_in_bitcode DEPENDS ${bitcode})
set(clarify_built_in_bitcode ${bitcode} PARENT_SCOPE)
