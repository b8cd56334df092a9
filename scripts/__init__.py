"""Scripts that generate the manual's references, the example images and the lessons."""
