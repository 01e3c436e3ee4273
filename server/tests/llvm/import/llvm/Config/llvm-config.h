// This build lacks the back end of the host.
#include_next "llvm/Config/llvm-config.h"
#undef LLVM_NATIVE_TARGET
