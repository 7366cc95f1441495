"""The user's files: which may be touched, which are ignored, and how they are read and replaced."""
