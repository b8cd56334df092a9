"""The inertia experiment: inject an error into a correct chain, and label its continuations."""
