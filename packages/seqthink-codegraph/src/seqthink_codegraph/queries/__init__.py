"""The questions that a graph answers. Each returns the body of a reply."""
