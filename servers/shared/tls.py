"""TLS contexts for both ports, with errors that name the file at fault."""

import ssl
from pathlib import Path

from ...knowledge.errors import DinahError


def server_context(certificate: Path, key: Path | None = None) -> ssl.SSLContext:
    """A context that serves a PEM certificate chain. Without `key`, the same file holds it."""
    key_file = key or certificate

    def refuse_passphrase() -> str:
        # OpenSSL would ask at the terminal, which a detached server does not have.
        raise DinahError(f"{key_file}: the TLS key has a passphrase; give a key without one")

    for path in (certificate, key_file):
        _require_readable(path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    try:
        context.load_cert_chain(certificate, key_file, refuse_passphrase)
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise DinahError(f"{key_file} is not the key of {certificate}") from error
        files = f"{certificate} and {key}" if key else certificate
        raise DinahError(f"{files}: expected a certificate and its key in PEM form") from error
    return context


def client_context(authority: Path | None = None) -> ssl.SSLContext:
    """A context that checks the server against `authority`, or else the system's roots."""
    if authority:
        _require_readable(authority)
    try:
        return ssl.create_default_context(cafile=authority)
    except ssl.SSLError as error:
        raise DinahError(f"{authority}: expected a certificate in PEM form") from error


def _require_readable(path: Path) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise DinahError(f"{path}: {error.strerror}") from error
