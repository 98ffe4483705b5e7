import warnings

import pytest

import infosift


@pytest.fixture
def read_and_listen(tmp_path):
    """Reads text or bytes as a file, and gives the table and all that was said about it."""

    def read(content, **options):
        path = tmp_path / "table.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True, action="always") as caught:
            table = infosift.read_table(path, **options)
        assert all(warning.category is infosift.InfosiftWarning for warning in caught)
        said = [str(warning.message) for warning in caught]
        assert all("; " in message for message in said), "each message has a remedy"
        return table, "\n".join(said)

    return read
