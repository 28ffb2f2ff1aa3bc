"""One file a page: which panels, in which places."""
