"""Calls tools over HTTP and answers their forms, in either era of MCP."""

import contextlib
import http.client
import itertools
import json

from waiting import PATIENCE_SECONDS

MODERN = "2026-07-28"
WITH_SESSIONS = "2025-11-25"
CAPABILITIES = {"elicitation": {}}


class NoReply(Exception):
    """The call ended without a tool's result, so the client has been told nothing."""


def messages_in(response):
    if response.getheader("Content-Type", "").startswith("text/event-stream"):
        for line in response:
            if line.startswith(b"data:") and line.endswith(b"\n"):
                yield json.loads(line[5:])
    elif body := response.read():
        yield json.loads(body)


class McpClient:
    """`answer` takes a form's parameters and gives the answer, and whether to hang up after it."""

    def __init__(self, server, token):
        self.server = server
        self.token = token
        self.ids = itertools.count(1)

    def call(self, tool, arguments, answer=None):
        try:
            result = self.converse({"name": tool, "arguments": arguments}, answer)
        except (ConnectionError, http.client.HTTPException) as error:
            raise NoReply from error
        return result["content"][0]["text"]

    @contextlib.contextmanager
    def post(self, message, headers):
        port = self.server.port
        if port is None:
            raise NoReply
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            connection.request("POST", "/mcp", json.dumps({"jsonrpc": "2.0"} | message), headers | {
                "Authorization": f"Bearer {self.token}",
                "Content-Type": "application/json",
                "Accept": "application/json, text/event-stream",
            })
            yield connection

    def request(self, method, params, headers):
        return self.post({"id": next(self.ids), "method": method, "params": params}, headers)


class ModernClient(McpClient):
    def converse(self, params, answer):
        headers = {"MCP-Protocol-Version": MODERN, "Mcp-Method": "tools/call",
                   "Mcp-Name": params["name"]}
        params["_meta"] = {"io.modelcontextprotocol/protocolVersion": MODERN,
                           "io.modelcontextprotocol/clientCapabilities": CAPABILITIES}
        hangs_up = False
        while True:
            if hangs_up:
                # As a proxy that retries would: the same answer arrives twice.
                for _ in range(2):
                    with self.request("tools/call", params, headers):
                        pass
                raise NoReply
            with self.request("tools/call", params, headers) as connection:
                messages = list(messages_in(connection.getresponse()))
            if not messages or "result" not in messages[-1]:
                raise NoReply
            result = messages[-1]["result"]
            if "inputRequests" not in result:
                return result
            [(key, form)] = result["inputRequests"].items()
            given, hangs_up = answer(form["params"])
            params |= {"requestState": result["requestState"], "inputResponses": {key: given}}


class SessionClient(McpClient):
    session = None

    def open_session(self):
        params = {"protocolVersion": WITH_SESSIONS, "capabilities": CAPABILITIES}
        with self.request("initialize", params, {}) as connection:
            session_id = connection.getresponse().getheader("Mcp-Session-Id")
        if not session_id:
            raise NoReply
        return {"Mcp-Session-Id": session_id, "MCP-Protocol-Version": WITH_SESSIONS}

    def converse(self, params, answer):
        self.session = self.session or self.open_session()
        with self.request("tools/call", params, self.session) as connection:
            response = connection.getresponse()
            if response.status == 404:
                self.session = None
            for message in messages_in(response):
                if "result" in message:
                    return message["result"]
                if message.get("method") == "elicitation/create":
                    given, hangs_up = answer(message["params"])
                    with self.post({"id": message["id"], "result": given}, self.session) as side:
                        side.getresponse().read()
                    if hangs_up:
                        break
        raise NoReply
