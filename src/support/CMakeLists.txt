# Reads OpenCL C without a compiler, for the recorder, the judge and the reducer.
add_library(clarify_source_text STATIC definitions.cpp tokens.cpp)
