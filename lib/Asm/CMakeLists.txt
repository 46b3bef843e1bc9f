opsmith_library(Asm DEPENDS OpsmithIR)
