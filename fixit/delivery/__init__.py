"""What a run hands over: the patch, the report, the pull request and the outputs of a job."""
