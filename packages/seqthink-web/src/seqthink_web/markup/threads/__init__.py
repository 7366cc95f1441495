"""Pages that are a series of posts: issues, questions with their answers, and forums."""
