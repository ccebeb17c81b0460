"""A lecture as a static site: one article, whose figures choose among results computed beforehand."""
