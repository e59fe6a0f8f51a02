"""The argument that people read, made from a proof that the kernel has checked."""
