# A target for each tool, so that a dialect author's opt tool links nothing of the others.
add_subdirectory(Input)
add_subdirectory(Opt)
add_subdirectory(Run)
add_subdirectory(Cuda)
