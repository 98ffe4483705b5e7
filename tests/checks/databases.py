"""Four databases behind one interface. The two servers listen only on a socket of their own."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl
import pytest

_TYPES = {
    pl.Int32: "INT",
    pl.Int64: "BIGINT",
    pl.Float64: "DOUBLE PRECISION",
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Datetime: "TIMESTAMP",
}
# Each takes "Open" for "open". MariaDB's also ignores trailing spaces.
_TEXT = {
    "duckdb": "TEXT COLLATE NOCASE",
    "sqlite": "TEXT COLLATE NOCASE",
    "postgres": "TEXT COLLATE nocase",
    "mariadb": "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
}


class Database:
    def __init__(self, dialect, run):
        self.dialect, self.run = dialect, run

    def load(self, name, frame):
        columns = ", ".join(
            f"{self._quoted(one.name)} {_TYPES.get(one.dtype.base_type(), _TEXT[self.dialect])}"
            for one in frame
        )
        self.run(f"DROP TABLE IF EXISTS {self._quoted(name)}")
        self.run(f"CREATE TABLE {self._quoted(name)} ({columns})")
        if rows := [f"({', '.join(map(self._literal, row))})" for row in frame.rows()]:
            self.run(f"INSERT INTO {self._quoted(name)} VALUES {', '.join(rows)}")

    def _quoted(self, name):
        quote = "`" if self.dialect == "mariadb" else '"'
        return quote + name.replace(quote, quote * 2) + quote

    def _literal(self, value):
        has_nan = self.dialect in ("duckdb", "postgres")
        if value is None or value != value:
            return "CAST('NaN' AS FLOAT8)" if value is not None and has_nan else "NULL"
        if isinstance(value, int | float):
            return repr(value)
        text = str(value).replace("'", "''")
        return "'" + (text.replace("\\", "\\\\") if self.dialect == "mariadb" else text) + "'"


def _program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(
        f"{name} is not installed"
    )


@contextmanager
def _server(prepare, start, connect):
    """The commands have {} for a new folder. Neither server runs as root."""
    user = "nobody" if os.geteuid() == 0 else None
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)
        prepare, start = ([word.format(folder) for word in words] for words in (prepare, start))
        quiet = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run(prepare, check=True, **quiet)
        with subprocess.Popen(start, stderr=subprocess.DEVNULL, **quiet) as server:
            try:
                with closing(_once_up(server, lambda: connect(folder))) as connection:
                    yield connection
            finally:
                server.terminate()


def _once_up(server, connect):
    deadline = time.monotonic() + 60
    while True:
        try:
            return connect()
        except Exception:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


@contextmanager
def _postgres():
    driver = pytest.importorskip("pg8000.native")
    with _server(
        [_program("initdb"), "-D", "{}/data", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"],
        [_program("postgres"), "-D", "{}/data", "-k", "{}", "-h", "", "-p", "5432", "-F"],
        lambda folder: driver.Connection(
            "test", unix_sock=f"{folder}/.s.PGSQL.5432", database="postgres"
        ),
    ) as connection:
        connection.run(
            "CREATE COLLATION nocase "
            "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
        yield connection.run


@contextmanager
def _mariadb():
    driver = pytest.importorskip("pymysql")
    options = [
        "--datadir={}/data",
        "--socket={}/socket",
        "--skip-networking",
        "--skip-grant-tables",
    ]
    with _server(
        ["mkdir", "{}/data"],
        [_program("mariadbd"), "--no-defaults", *options, "--innodb-log-file-size=4M"],
        lambda folder: driver.connect(unix_socket=f"{folder}/socket", user="test", autocommit=True),
    ) as connection:

        def run(query):
            with connection.cursor() as cursor:
                cursor.execute(query)
                return cursor.fetchall()

        run("CREATE DATABASE shop")
        run("USE shop")
        yield run


@contextmanager
def opened(dialect):
    if dialect in ("postgres", "mariadb"):
        with (_postgres if dialect == "postgres" else _mariadb)() as run:
            yield Database(dialect, run)
        return
    module = sqlite3 if dialect == "sqlite" else pytest.importorskip("duckdb")
    with closing(module.connect(":memory:")) as connection:
        yield Database(dialect, lambda query: connection.execute(query).fetchall())
