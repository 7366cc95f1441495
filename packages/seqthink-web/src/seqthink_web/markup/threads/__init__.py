"""Pages that are a series of posts: issues, questions with their answers, and forums.

`thread` decides whether a page is one. `bylines` finds the names and dates in its markup, and `posts` the repeated
blocks that they stand beside. `data` reads posts from the page's JSON, and `reduction` empties all but the posts.
"""
