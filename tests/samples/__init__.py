"""Writing small files and reading them back, for the tests of the readers."""

import io
import json
import zipfile

import pytest
from hypothesis import HealthCheck, settings

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers import ReadOptions, Tally, read_messages

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def write(folder, name, content):
    """Bytes and text as they are; anything else as JSON."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


class Reader:
    """Reads content as a file, and keeps the tally of its last read."""

    def __init__(self, folder):
        self.folder, self.tally = folder, Tally()

    def __call__(self, content, name="export", **options):
        self.tally = Tally()
        path = write(self.folder, name, content)
        return list(read_messages([path], ReadOptions(**options), self.tally))

    def texts(self, content, **options):
        return [message.text for message in self(content, **options)]

    def refusal(self, content, **options):
        with pytest.raises(InputError) as caught:
            self(content, **options)
        assert str(caught.value).isprintable()
        return str(caught.value)


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
