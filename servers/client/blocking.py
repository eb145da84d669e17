"""The plain client: the async one, run by a thread of its own."""

import asyncio
import ssl
import threading
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any, Self, TypeVar

from ...interpreter.predicates import Value
from ...knowledge.errors import DinahError
from ..shared.messages import Answer, BotInfo
from .asynchronous import DEFAULT_ADDRESS, AsyncClient

Result = TypeVar("Result")


class Client:
    """Like AsyncClient, but each call waits. Threads may share it. Close it before forking."""

    def __init__(
        self,
        address: str | Sequence[str] = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        tls: ssl.SSLContext | None = None,
        timeout: float = 30.0,
    ) -> None:
        self._client = AsyncClient(address, token=token, tls=tls, timeout=timeout)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="aitp", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._loop.is_closed():
            return
        self._run(self._client.close())
        self._run(self._loop.shutdown_default_executor())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def ask(
        self,
        text: str | None = None,
        *,
        client: str = "",
        ip: str = "",
        bot: str = "",
        trace: bool = False,
        request: str = "",
        event: str | None = None,
        predicates: Mapping[str, Value] | None = None,
        read: Sequence[str] | None = None,
    ) -> Answer:
        return self._run(
            self._client.ask(
                text,
                client=client,
                ip=ip,
                bot=bot,
                trace=trace,
                request=request,
                event=event,
                predicates=predicates,
                read=read,
            )
        )

    def ping(self) -> bool:
        return self._run(self._client.ping())

    def bots(self) -> list[BotInfo]:
        return self._run(self._client.bots())

    def call(self, op: str, **fields: Any) -> Any:
        return self._run(self._client.call(op, **fields))

    def _run(self, call: Coroutine[Any, Any, Result]) -> Result:
        if self._loop.is_closed():
            call.close()
            raise DinahError("the AITP client is closed")
        return asyncio.run_coroutine_threadsafe(call, self._loop).result()
