"""From a file's bytes to good rows and explained rejections, knowing nothing of what is stored."""
