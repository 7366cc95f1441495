"""What files define and use, and which definition each use means. The same for every language."""
