add_library(faulty_driver MODULE faulty_driver.cpp)
set_target_properties(faulty_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty_driver)
target_link_options(faulty_driver PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/faulty_driver/vendors/faulty.icd
     CONTENT "$<TARGET_FILE:faulty_driver>\n")

clarify_add_pytest(faulty_driver)
