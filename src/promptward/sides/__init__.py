"""What is compared: a file, a revision, a stored run or an application, ready to sample."""
