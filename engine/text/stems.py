"""English stems."""

import threading

import Stemmer


class _PerThread(threading.local):
    """A Snowball stemmer must not be shared between threads."""

    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english", 0)


_LOCAL = _PerThread()


def stem(word: str) -> str:
    """One key for the inflections of an English word."""
    key: str = _LOCAL.stemmer.stemWord(word)
    return key
