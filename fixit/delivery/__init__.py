"""What a run hands over: the patch, the report and the change to the working tree."""
