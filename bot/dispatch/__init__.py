"""How an interaction reaches its handler, and how the reply gets back."""
