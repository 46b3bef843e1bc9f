cmake_minimum_required(VERSION 4.4)
project(Toy CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(Opsmith REQUIRED)

opsmith_add_dialect(Toy TD Toy.td SOURCES Hooks.cpp)

add_executable(toy-opt toy-opt.cpp)
target_link_libraries(toy-opt PRIVATE Toy OpsmithOptMain)

add_executable(tile-matmuls tile-matmuls.cpp)
target_link_libraries(tile-matmuls PRIVATE OpsmithTransforms OpsmithInput)
