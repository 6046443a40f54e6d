"""Joins the service to the SDK's server."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote

import anyio
from mcp import MCPError, types
from mcp.server import Server

from ..datalog.errors import did_you_mean
from ..errors import PulseRulesError
from .database import storage_errors
from .interface import INTERFACE, TOOLS
from .replies import RefusalError, Reply, as_text, refusal_of
from .service import PACKAGE, Service

SECONDS_TO_FINISH = 3
"""How long a server that is told to stop waits for its replies to be taken."""

_log = logging.getLogger(__name__)
_JSON = "application/json"
_OUR_FAULT = "this is a fault in pulse-rules, not in your call; the server's log has the details"
_RESOURCES = [{**each, "mimeType": _JSON} for each in INTERFACE["resources"]]
_TEMPLATES = [{**each, "mimeType": _JSON} for each in INTERFACE["resource_templates"]]


class Protocol:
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
        self, _: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        async def call() -> Reply:
            if (tool := TOOLS.get(params.name)) is None:
                hint = did_you_mean(params.name, TOOLS)
                raise RefusalError(f"there is no tool `{params.name}`{hint}")
            return await self._method(tool.name)(**tool.read(params.arguments or {}))

        reply, is_error = await self._answer(params.name, call)
        content = types.TextContent(text=as_text(reply))
        return types.CallToolResult(content=[content], is_error=is_error)

    async def _read_resource(
        self, _: object, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        reply, is_error = await self._answer(params.uri, lambda: self._resource(params.uri))
        if is_error:
            code = types.INTERNAL_ERROR if reply["error"] == _OUR_FAULT else types.INVALID_PARAMS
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

    async def _answer(self, what: str, work: Callable[[], Awaitable[Reply]]) -> tuple[Reply, bool]:
        """The reply, and whether it is an error. Nothing that a call does ends the server."""
        self._calls_under_way += 1
        try:
            _log.debug("%.200r", what)
            with storage_errors():
                return await work(), False
        except PulseRulesError as error:
            _log.info("refused %.200r: %.500r", what, str(error))
            return refusal_of(error), True
        except UnicodeEncodeError:
            return {"error": "the call holds half of a surrogate pair, which is not text"}, True
        except Exception:
            _log.exception("%.200r failed", what)
            return {"error": _OUR_FAULT}, True
        finally:
            self._calls_under_way -= 1


async def _list_tools(*_: object) -> types.ListToolsResult:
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


async def _list_resources(*_: object) -> types.ListResourcesResult:
    return types.ListResourcesResult.model_validate({"resources": _RESOURCES})


async def _list_templates(*_: object) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult.model_validate({"resourceTemplates": _TEMPLATES})
