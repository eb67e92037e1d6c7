"""What the SDK and the connection raise, as a Fault or a Failure."""

import time
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime

import aiohttp
import httpx2
import openai

from matchbox.models.apis.fields import parsed
from matchbox.models.failure import Failure, Fault

MISHAPS = (openai.APIError, httpx2.HTTPError, aiohttp.ClientError, OSError)
# The shortest wait that gateways commonly allow a silent call.
LONG_SILENCE_S = 55

_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)


def describe(error: Exception) -> Fault | Failure:
    if isinstance(error, openai.APIStatusError):
        wait_s = _retry_after_s(error.response.headers)
        return Fault(error.status_code, parsed(error.response.text), retry_after_s=wait_s)
    if isinstance(error, aiohttp.ClientHttpProxyError):  # its own text holds the proxy's password
        cause = f"HTTP {error.status} from the proxy: {error.message}"
        advice = "Check the proxy's variable, its password and $no_proxy, and run again."
        return Failure("fatal" if error.status in (401, 403, 407) else "transient", cause, advice)
    if isinstance(error, aiohttp.SocketTimeoutError):
        return Failure("silent", "timed out: the endpoint went silent", cut_off=True)
    cause = f"connection failed: {str(error) or type(error).__name__}"
    advice = "Check `base_url` and that the endpoint is up, and run again."
    return Failure("transient", cause, advice, cut_off=not isinstance(error, _NEVER_SENT))


def after_silence(failure: Failure, waited_s: float, streamed: bool, has_begun: bool) -> Failure:
    """A model that thought for longer than we or a gateway would wait will do so again."""
    dropped = failure.kind == "transient" and failure.cut_off and waited_s >= LONG_SILENCE_S
    if failure.kind != "silent" and not dropped:
        return failure
    if has_begun:  # it stalled; it was not thinking
        return replace(failure, kind="transient")
    cure = (
        "Raise `retry.idle_timeout_s`, or lower the reasoning effort"
        if streamed
        else "Set `stream: true` (or raise `retry.idle_timeout_s`)"
    )
    advice = f"{cure}, and run again. The call may be billed, so it was not repeated."
    return replace(failure, kind="silent", advice=advice)


def _retry_after_s(headers: httpx2.Headers) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
