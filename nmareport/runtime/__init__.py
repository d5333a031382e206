"""The toolchain, Pango, caches, workers and progress."""
