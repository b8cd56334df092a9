"""The experiments that an evaluation can run."""
