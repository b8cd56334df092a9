"""Utilities that are independent of H-GIVR's domain."""
