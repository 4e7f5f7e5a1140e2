find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)

# Debian ships fmt only as a shared C++ library, which must stay out of the user's process.
add_library(clarify_fmt STATIC ${PROJECT_SOURCE_DIR}/src/support/fmt_library.cpp)
