"""Panels as files: images, tables, handouts, and zips of pinned snapshots."""
