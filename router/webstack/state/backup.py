"""Copies of the data folder, made and put back while the server runs."""

import shutil
import sqlite3
import tarfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from webstack.state.secrets import private_file, read_secret, save_secret
from webstack.state.sqlite_file import connect, create_database, is_damage, remove_database
from webstack.state.vault import Change, VaultError, reseal
from webstack.state.vault_file import VAULT_FILE, change_rows, read_rows, write_rows

DATABASES = ("cache.db", "telemetry.db", "jobs.db")
FILES = (*DATABASES, "secret", "token", VAULT_FILE)
_CONTENTS = "comment"  # This header lists the files, since an archive cut between two of them looks whole.
_LOCK_WAIT_SECONDS = 10.0


class BackupError(Exception):
    """Its message is for the operator."""


def backup(data_dir: Path, archive_path: Path, logins: Mapping[str, str] | None = None) -> list[str]:
    """Writes a tar archive that only its owner can read, since it holds the secrets. Gives its files.

    `logins` are the vault's rows, if they are not in the data folder.
    """
    with _explained("Could not copy the logins"):
        logins = read_rows(data_dir / VAULT_FILE) if logins is None else logins
    names = [name for name in FILES if (logins if name == VAULT_FILE else (data_dir / name).is_file())]
    if not names:
        raise BackupError(f"{data_dir} holds no Web Stack data. Check WEBSTACK_DATA_DIR.")
    if archive_path.resolve() in {(data_dir / name).resolve() for name in FILES}:
        raise BackupError(f"{archive_path} would replace the data itself. Choose another name.")
    with (
        _explained(f"Could not write {archive_path}"),
        _workshop(archive_path.parent) as copies,
        private_file(archive_path) as file,
        tarfile.open(fileobj=file, mode="w", pax_headers={_CONTENTS: " ".join(names)}) as archive,
    ):
        for name in names:
            if name in DATABASES:
                with _explained(f"Could not copy {name}"):
                    _copy_database(data_dir / name, copies / name)
            elif name == VAULT_FILE:
                write_rows(copies / name, logins)
            else:
                save_secret(copies / name, read_secret(data_dir / name))
            archive.add(copies / name, name)
    return names


def restore(
    archive_path: Path, data_dir: Path, change_logins: Callable[[Change], None] | None = None
) -> list[str]:
    """Puts a backup in place, after checking all of it. Gives sentences for the operator."""
    change_logins = change_logins or partial(change_rows, data_dir / VAULT_FILE)
    with _explained(f"Could not restore {archive_path}"), _workshop(data_dir) as copies:
        names = _unpack(archive_path, copies)
        if VAULT_FILE in names:
            change_logins(len)  # A vault that is down stops us before anything has changed.
        notes = []
        for name in DATABASES:
            if name in names:
                _replace_database(copies / name, data_dir / name)
                notes.append(f"Restored {name}.")
        with suppress(*() if VAULT_FILE in names else (VaultError,)):
            change_logins(partial(_add_logins, copies, data_dir, notes))
        return notes + _restore_secrets(copies, data_dir)


def _add_logins(copies: Path, data_dir: Path, notes: list[str], rows: dict[str, str]) -> None:
    """A login in use stays, since the site may have rotated the backup's. It moves to the restored secret."""
    secret, current = read_secret(copies / "secret"), read_secret(data_dir / "secret")
    if secret and current and secret != current:
        reseal(rows, current, secret)
    if added := {name: row for name, row in read_rows(copies / VAULT_FILE).items() if name not in rows}:
        rows.update(added)
        notes.append(f"Restored logins: {len(added)}. `webstack logins list` shows them.")


def _restore_secrets(copies: Path, data_dir: Path) -> list[str]:
    notes = []
    # The restored rows open only with the backup's secret. A server that still has another one misses them.
    secret, current = read_secret(copies / "secret"), read_secret(data_dir / "secret")
    if secret and secret != current:
        save_secret(data_dir / "secret", secret)
        restart = " Restart a running server: until then, it cannot open the restored cache."
        notes.append("Restored the sealing secret." + (restart if current else ""))
    # A token may have been replaced because it leaked, so an old one never displaces the one in use.
    token, current = read_secret(copies / "token"), read_secret(data_dir / "token")
    if token and not current:
        save_secret(data_dir / "token", token)
        notes.append("Restored the token.")
    elif token and token != current:
        notes.append(
            f"Kept the token in use. For the backup's, delete {data_dir / 'token'} and restore again."
        )
    return notes


def _unpack(archive_path: Path, folder: Path) -> list[str]:
    refusal = BackupError(f"{archive_path} is damaged or is not a Web Stack backup. Nothing was changed.")
    names = []
    try:
        with tarfile.open(archive_path) as archive:
            for member in archive:
                if (
                    member.name not in FILES
                    or not member.isfile()
                    or not (source := archive.extractfile(member))
                ):
                    raise refusal
                with (folder / member.name).open("wb") as target:
                    shutil.copyfileobj(source, target)
                names.append(member.name)
            listed = archive.pax_headers.get(_CONTENTS, "").split()
        if not names or names != listed or not all(_is_sound(folder / name) for name in names):
            raise refusal
    except (tarfile.TarError, EOFError, sqlite3.DatabaseError, UnicodeError, VaultError):
        raise refusal from None
    return names


def _is_sound(path: Path) -> bool:
    if path.name == VAULT_FILE:
        return bool(read_rows(path))
    if path.name not in DATABASES:
        return bool(read_secret(path))
    with closing(connect(path)) as database:
        return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def _replace_database(source: Path, target: Path) -> None:
    try:
        _copy_database(source, target)
    except Exception as error:
        if not is_damage(error):
            raise
        remove_database(target)
        _copy_database(source, target)


def _copy_database(source: Path, target: Path) -> None:
    """One transaction at each end, so other processes see the whole copy or none of it."""
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS

    def check_wait(status: int, remaining: int, total: int) -> None:
        # Python would wait for a lock for ever.
        if status == sqlite3.SQLITE_BUSY and time.monotonic() > deadline:
            raise BackupError(f"{target.name} is locked by another program. Close it and try again.")

    create_database(target)
    with closing(connect(source)) as reader, closing(connect(target)) as writer:
        reader.backup(writer, progress=check_wait)
        writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _workshop(parent: Path) -> Iterator[Path]:
    """Beside the destination, since a container's /tmp is small."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent, prefix=".webstack-") as name:
        yield Path(name)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except VaultError as error:
        raise BackupError(f"{what}. {error}") from None
    except (OSError, sqlite3.Error) as error:
        raise BackupError(f"{what}: {getattr(error, 'strerror', None) or error}.") from None
