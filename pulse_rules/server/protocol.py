"""Joins the service to the SDK's server."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any, Literal, TypeAlias
from urllib.parse import unquote

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from ..datalog.errors import did_you_mean
from ..errors import PulseRulesError
from .database import storage_errors
from .handover import Handover
from .interface import INTERFACE, TOOLS
from .replies import RefusalError, Reply, UnavailableError, as_text, refusal_of
from .service import PACKAGE, Service

SECONDS_TO_FINISH = 3
"""How long a server that is told to stop waits for its replies to be taken."""

Context: TypeAlias = ServerRequestContext[Any, Any]

_Fault: TypeAlias = Literal["caller", "server"] | None
_Page: TypeAlias = types.PaginatedRequestParams | None
_LEGACY_NOT_FOUND = -32002
_log = logging.getLogger(__name__)
_JSON = "application/json"
_OUR_FAULT = "this is a fault in pulse-rules, not in your call; the server's log has the details"
_RESOURCES = [{**each, "mimeType": _JSON} for each in INTERFACE["resources"]]
_TEMPLATES = [{**each, "mimeType": _JSON} for each in INTERFACE["resource_templates"]]


class Protocol:
    handover_of: Callable[[Context], Handover]
    """The transport sets this before it serves."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._calls_under_way = 0
        self.server: Server[Any] = Server(
            PACKAGE,
            version=service.version,
            instructions=INTERFACE["instructions"],
            get_tool_input_schema=lambda name: TOOLS[name].input_schema if name in TOOLS else None,
            on_list_tools=_list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=_list_resources,
            on_list_resource_templates=_list_templates,
            on_read_resource=self._read_resource,
        )

    async def settled(self) -> None:
        """Returns once every request that has been read is answered."""
        await anyio.wait_all_tasks_blocked()
        while self._calls_under_way:
            await anyio.sleep(0.01)
            await anyio.wait_all_tasks_blocked()

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(params.name)) is None:
            hint = did_you_mean(params.name, TOOLS)
            raise MCPError(types.INVALID_PARAMS, f"there is no tool `{params.name}`{hint}")

        async def call() -> Reply:
            arguments = tool.read(params.arguments or {})
            if tool.name == "receive_signal":
                arguments["handover"] = self.handover_of(context)
            return await self._method(tool.name)(**arguments)

        reply, fault = await self._answer(params.name, call)
        content = types.TextContent(text=as_text(reply))
        return types.CallToolResult(content=[content], is_error=fault is not None)

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        reply, fault = await self._answer(params.uri, lambda: self._resource(params.uri))
        if fault is not None:
            is_legacy = context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS
            not_found = _LEGACY_NOT_FOUND if is_legacy else types.INVALID_PARAMS
            code = not_found if fault == "caller" else types.INTERNAL_ERROR
            raise MCPError(code, reply["error"], {"uri": params.uri, **reply})
        contents = types.TextResourceContents(uri=params.uri, mime_type=_JSON, text=as_text(reply))
        return types.ReadResourceResult(contents=[contents])

    async def _resource(self, uri: str) -> Reply:
        for each in _RESOURCES:
            if uri == each["uri"]:
                return await self._method(each["name"])()
        for each in _TEMPLATES:
            if uri.startswith(prefix := each["uriTemplate"].removesuffix("{loop_id}")):
                return await self._method(each["name"])(unquote(uri.removeprefix(prefix)))
        known = [*(each["uri"] for each in _RESOURCES), *(t["uriTemplate"] for t in _TEMPLATES)]
        raise RefusalError("resource not found", help=f"there are {', '.join(known)}")

    def _method(self, name: str) -> Callable[..., Awaitable[Reply]]:
        method: Callable[..., Awaitable[Reply]] = getattr(self.service, name.replace("-", "_"))
        return method

    async def _answer(
        self, what: str, work: Callable[[], Awaitable[Reply]]
    ) -> tuple[Reply, _Fault]:
        """The reply and, for an error, whose fault it is. No call can end the server."""
        self._calls_under_way += 1
        try:
            _log.debug("%.200r", what)
            with storage_errors():
                return await work(), None
        except PulseRulesError as error:
            _log.info("refused %.200r: %.500r", what, str(error))
            return refusal_of(error), "server" if isinstance(error, UnavailableError) else "caller"
        except UnicodeEncodeError:
            return {"error": "the call holds half of a surrogate pair, which is not text"}, "caller"
        except Exception:
            _log.exception("%.200r failed", what)
            return {"error": _OUR_FAULT}, "server"
        finally:
            self._calls_under_way -= 1


async def _list_tools(_: Context, page: _Page) -> types.ListToolsResult:
    _refuse_cursor(page)
    tools = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.input_schema,
            annotations=types.ToolAnnotations.model_validate(tool.hints | {"openWorldHint": False}),
        )
        for tool in TOOLS.values()
    ]
    return types.ListToolsResult(tools=tools)


async def _list_resources(_: Context, page: _Page) -> types.ListResourcesResult:
    _refuse_cursor(page)
    return types.ListResourcesResult.model_validate({"resources": _RESOURCES})


async def _list_templates(_: Context, page: _Page) -> types.ListResourceTemplatesResult:
    _refuse_cursor(page)
    return types.ListResourceTemplatesResult.model_validate({"resourceTemplates": _TEMPLATES})


def _refuse_cursor(page: _Page) -> None:
    if page is not None and page.cursor is not None:
        raise MCPError(types.INVALID_PARAMS, "this list has one page, and gave no such cursor")
