"""Low-precision kernels for x86 processors."""
