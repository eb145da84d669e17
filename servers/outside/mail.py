"""A service that is an e-mail, sent by SMTP."""

import re
import smtplib
import socket
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, getaddresses
from ipaddress import ip_address
from urllib.parse import urlsplit

from ...interpreter.outside import Result
from ...knowledge.sources.services import MAIL_BODY, Service
from .limits import deadline
from .values import Values, one_line

_ADDRESS = re.compile(r"[\w.+'-]+@[\w.-]+", re.ASCII)
_LONGEST_SUBJECT = 200


def send_mail(service: Service, values: Values, key: str) -> Result:
    sender = values.fill(service.sender)
    recipients = values.fill([service.to] if isinstance(service.to, str) else service.to)
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["From"], message["To"] = sender, ", ".join(recipients)
    # The library decodes "=?…?=" in a header, and that can spell a line break.
    subject = values.fill(service.subject, lambda text: one_line(text).replace("=?", "= ?"))
    message["Subject"] = subject[:_LONGEST_SUBJECT]
    if _ADDRESS.fullmatch(reply_to := values.fill(service.reply_to).strip()):
        message["Reply-To"] = reply_to
    message["Date"] = formatdate()
    # Mail programs show a repeat of this once.
    message["Message-ID"] = f"<{key}@dinah.invalid>"
    message.set_content(values.fill(service.body or MAIL_BODY).strip())

    url = urlsplit(values.fill(service.url))
    host, context = url.hostname or "", ssl.create_default_context()
    if url.scheme == "smtps":
        server: smtplib.SMTP = smtplib.SMTP_SSL(
            host, url.port or 465, timeout=service.timeout, context=context
        )
    else:
        server = smtplib.SMTP(host, url.port or 25, timeout=service.timeout)

    def interrupt() -> None:
        if server.sock:
            socket.socket.shutdown(server.sock, socket.SHUT_RDWR)

    with closing(server), deadline(service.timeout, interrupt):
        assert server.sock
        server.ehlo_or_helo_if_needed()
        is_exposed = (
            url.scheme == "smtp" and not ip_address(server.sock.getpeername()[0]).is_loopback
        )
        # A login never crosses a network in the clear: without STARTTLS, this raises.
        if is_exposed and (service.user or server.has_extn("starttls")):
            server.starttls(context=context)
        if service.user:
            server.login(values.fill(service.user), values.fill(service.password))
        server.send_message(message, to_addrs=[address for _, address in getaddresses(recipients)])
        with suppress(OSError):  # It has been accepted.
            server.quit()
    return Result()
