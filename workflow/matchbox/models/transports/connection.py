"""The SDK's HTTP layer, on aiohttp: it stays cheap at hundreds of connections.

The SDK's own aiohttp transport ignores socket options, so it cannot keep a silent connection alive.
"""

import socket
from collections.abc import AsyncIterator
from typing import Any, cast

import aiohttp
import httpx2

CONNECT_TIMEOUT_S = 10
KEEPALIVE_S = 30
MAX_BODY_BYTES = 256 * 1024 * 1024  # of a reply; a download is read piece by piece


def keepalive_socket(address: tuple[Any, ...]) -> socket.socket:
    """NATs and proxies drop a connection that is silent while a model thinks."""
    sock = socket.socket(*address[:3])
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # the second is macOS's first
        if hasattr(socket, name):
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), KEEPALIVE_S)
    return sock


class Connection(httpx2.AsyncBaseTransport):
    def __init__(self, base_url: str, proxy_url: str | None, idle_timeout_s: float) -> None:
        self._proxy = proxy_url
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0,
                socket_factory=keepalive_socket,
                ssl=httpx2.create_ssl_context() if base_url.lower().startswith("https") else True,
            ),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_TIMEOUT_S, sock_read=idle_timeout_s),
            auto_decompress=False,
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        upload = cast(httpx2.AsyncByteStream, request.stream)
        in_memory = isinstance(upload, httpx2.ByteStream)
        response = await self._session.request(
            request.method,
            str(request.url),
            headers=request.headers.multi_items(),
            data=await request.aread() if in_memory else aiter(upload),
            proxy=self._proxy,
            allow_redirects=False,
        )
        return httpx2.Response(
            response.status, headers=response.raw_headers, stream=_Body(response)
        )

    async def aclose(self) -> None:
        await self._session.close()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._response.content.iter_any():
            is_download = self._response.method == "GET"
            if self._response.content.total_bytes > MAX_BODY_BYTES and not is_download:
                raise httpx2.ReadError(f"the reply passed the limit of {MAX_BODY_BYTES:,} bytes")
            yield chunk

    async def aclose(self) -> None:
        self._response.release()
