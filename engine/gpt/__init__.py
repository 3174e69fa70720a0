"""The GPT judge."""
