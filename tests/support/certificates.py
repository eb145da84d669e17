import subprocess

from support.programs import require_program


def make_certificate(folder, name="server", passphrase=None):
    """A self-signed certificate for 127.0.0.1 and localhost, and its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(
        [
            require_program("openssl"),
            *("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
            *("-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"),
            *("-days", "2", "-out", certificate, "-keyout", key),
            *(["-passout", f"pass:{passphrase}"] if passphrase else ["-nodes"]),
        ],
        check=True,
        capture_output=True,
    )
    return certificate, key
