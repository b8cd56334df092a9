"""The English rules. Each abstains unless it covers the whole question or sentence."""
