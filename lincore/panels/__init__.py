"""A panel is a method, its figure, its table and its caption. Pages, exports and lessons all draw panels."""
