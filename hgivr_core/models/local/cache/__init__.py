"""Key-value caches for media prefixes and generated text."""
