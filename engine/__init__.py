"""Analysis, index, HDCT, judges, sequence models and evaluation."""
