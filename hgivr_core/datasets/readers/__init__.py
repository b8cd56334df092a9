"""Readers for each table format."""
