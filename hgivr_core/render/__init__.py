"""Renders traces as HTML and in the terminal. `bundle/` is built from the sources in frontend/."""
