"""What each visitor has made, and the jobs that add to it."""
