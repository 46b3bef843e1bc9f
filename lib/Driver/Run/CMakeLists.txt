opsmith_library(RunMain DEPENDS OpsmithInput OpsmithExec OpsmithCUDARuntime)
# Until both are in the build; Unbuilt.cpp goes then.
foreach(library IN ITEMS Transforms CUDA)
  target_link_libraries(OpsmithRunMain PUBLIC $<TARGET_NAME_IF_EXISTS:Opsmith${library}>)
  target_compile_definitions(OpsmithRunMain PRIVATE HAS_${library}=$<TARGET_EXISTS:Opsmith${library}>)
endforeach()
