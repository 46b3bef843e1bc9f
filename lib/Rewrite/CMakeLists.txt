opsmith_library(Rewrite DEPENDS OpsmithVerify)
