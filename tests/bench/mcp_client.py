"""Just enough of an MCP client to time calls, so that little of the time is its own."""

import json
import secrets
import socket
import time

from processes import PATIENCE_SECONDS, Failure, is_listening

TOKEN = secrets.token_hex(16)
REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
}


class Request:
    def __init__(self, method, params=None, request_id=1):
        self.method, self.params = method, params or {}
        message = {"jsonrpc": "2.0", "id": request_id, "method": method}
        message["params"] = self.params | {"_meta": META}
        self.body = json.dumps(message, separators=(",", ":")).encode()
        self.headers = {
            "Authorization": f"Bearer {TOKEN}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": REVISION,
            "Mcp-Method": method,
        }
        if name := self.params.get("name", self.params.get("uri")):
            self.headers["Mcp-Name"] = name


def tool_call(tool, arguments, request_id=1):
    return Request("tools/call", {"name": tool, "arguments": arguments}, request_id)


def result_of(reply):
    message = json.loads(reply)
    if "result" not in message or message["result"].get("isError"):
        raise Failure(f"A call failed: {reply[:1000].decode(errors='replace')}")
    return message["result"]


def content_of(reply):
    return json.loads(result_of(reply)["content"][0]["text"])


def expect(reply, **wanted):
    content = content_of(reply)
    if any(content.get(key) != value for key, value in wanted.items()):
        raise Failure(f"A reply does not have {wanted}: {json.dumps(content)[-1000:]}")
    return content


class Client:
    def exchange(self, request):
        """Leaves the time that it took in `seconds`."""
        started = time.perf_counter()
        self.send(request)
        reply = self.receive()
        self.seconds = time.perf_counter() - started
        return reply


class StdioClient(Client):
    def __init__(self, process):
        self.process = process

    def send(self, request):
        self.process.stdin.write(request.body + b"\n")
        self.process.stdin.flush()

    def receive(self):
        if not (line := self.process.stdout.readline()):
            raise Failure(f"The server ended: {self.process.log.read_text()[-2000:]}")
        return line


class HttpClient(Client):
    def __init__(self, process, port):
        process.wait_until(lambda: is_listening(port))
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.replies = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.replies.close()
        self.socket.close()

    def send(self, request):
        headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\n{headers}"
        self.socket.sendall(
            f"{head}Content-Length: {len(request.body)}\r\n\r\n".encode() + request.body
        )

    def receive(self):
        length = None
        while (line := self.replies.readline().lower()) != b"\r\n":
            if not line:
                raise Failure("The server closed the connection")
            if line.startswith(b"content-length:"):
                length = int(line.split(b":")[1])
        return b"".join(self.chunks()) if length is None else self.replies.read(length)

    def chunks(self):
        while size := int(self.replies.readline(), 16):
            yield self.replies.read(size + 2)[:-2]
        self.replies.readline()
