opsmith_library(Transforms DEPENDS OpsmithDialects)
file(GLOB nested CONFIGURE_DEPENDS */*.cpp)
target_sources(OpsmithTransforms PRIVATE ${nested})
