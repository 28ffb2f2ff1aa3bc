"""The mathematics, one file a method. A method takes a model and arrays, and returns a frozen result."""
