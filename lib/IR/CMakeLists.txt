opsmith_library(IR DEPENDS OpsmithSupport)
