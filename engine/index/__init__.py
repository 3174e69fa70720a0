"""The index: a cache of arrays that can be rebuilt from the store."""
