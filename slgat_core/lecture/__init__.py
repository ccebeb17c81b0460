"""A lecture: a Markdown file of prose and links to the app. lecture.md is the one that comes with the app."""
