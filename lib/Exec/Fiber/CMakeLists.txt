find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

opsmith_library(Fiber DEPENDS Boost::context)
