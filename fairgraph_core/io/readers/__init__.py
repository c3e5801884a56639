"""One reader for each format. Each takes a file's bytes and gives tables or a raw graph."""
