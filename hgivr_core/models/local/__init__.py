"""The backend that runs a transformers model on this machine."""
