# What an installed tree has besides the programs, and the packages that are made of it.

set(documents share/doc/clarify)

add_custom_command(OUTPUT clarify.1 clarify.bash DEPENDS clarify_command VERBATIM
  COMMAND clarify_command print-manual > clarify.1
  COMMAND clarify_command print-completion > clarify.bash)
add_custom_target(clarify_manual ALL DEPENDS clarify.1 clarify.bash)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clarify.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clarify.bash DESTINATION share/bash-completion/completions RENAME clarify)

install(FILES ../README.md ../CHANGELOG.md NOTICES.md DESTINATION ${documents})
install(DIRECTORY ../docs ../examples DESTINATION ${documents} PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

# Few systems have SLEEF, and kernels call it by the names of this version.
file(REAL_PATH ${clarify_sleef} sleef)
string(REGEX MATCH "libsleef\\.so\\.[0-9]+" sleef_name ${sleef})
install(FILES ${sleef} DESTINATION lib/clarify RENAME ${sleef_name})
set_target_properties(clarify-compiler PROPERTIES INSTALL_RPATH $ORIGIN)

foreach(package libcereal-dev libclang-22-dev libclc-22 libflatbuffers-dev libfmt-dev libsleef-dev libstdc++-12-dev
                libxxhash-dev libzstd-dev llvm-22-dev nlohmann-json3-dev opencl-c-headers)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${documents}/third-party RENAME ${package}.txt OPTIONAL)
endforeach()
foreach(licence Apache-2.0 GPL-3)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${documents}/third-party RENAME ${licence}.txt OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME clarify)
set(CPACK_PACKAGE_CONTACT "The Clarify project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds out why an OpenCL program gives wrong results")
set(CPACK_PACKAGE_DESCRIPTION "Runs an unmodified OpenCL program with checks of its host code and its kernels,
or holds a vendor's driver against its own device, and says where the fault is.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME clarify-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
