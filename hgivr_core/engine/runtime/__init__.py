"""Executes a strategy: its calls, its budget and its replay."""
