"""Every setting is defined once, in `catalogue.py`. Widgets, flags and link parameters are all made from that."""
