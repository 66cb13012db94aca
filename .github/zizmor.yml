rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin # GitHub's own
        OWNER/fixit: ref-pin # stands for the reader's copy, in the examples
