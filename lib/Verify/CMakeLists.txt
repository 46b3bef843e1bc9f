opsmith_library(Verify DEPENDS OpsmithAsm)
