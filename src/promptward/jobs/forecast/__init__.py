"""The likely range of what a job will spend, for its dry run."""
