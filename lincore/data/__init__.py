"""The datasets on offer, and the reader of users' own tables."""
