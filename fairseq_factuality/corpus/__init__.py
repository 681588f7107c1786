"""Records of articles and summaries, and the files that hold them."""
