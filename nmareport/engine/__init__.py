"""The toolchain, the sampler and the fit cache."""
