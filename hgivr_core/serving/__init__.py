"""The queue, limits and models of a running server. It does not import Gradio."""
