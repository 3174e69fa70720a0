"""From candidates to answers: evidence, the local judge and the sequence models."""
