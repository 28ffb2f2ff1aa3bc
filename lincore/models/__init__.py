"""The models on offer, and how each is trained."""
