"""The one family of errors that users see. Each message is a line naming the cause and the fix."""


class RetrieveGPTError(Exception):
    title = "Something went wrong"


class InputError(RetrieveGPTError):
    """A file, query or option that cannot be used as given."""

    title = "Cannot use that input"


class NotFoundError(RetrieveGPTError):
    title = "Not found"


class LibraryError(RetrieveGPTError):
    title = "Cannot use the library"


class EncoderError(RetrieveGPTError):
    title = "The encoder is not available"


class GptError(RetrieveGPTError):
    title = "GPT could not be asked"
