"""Puts a server under load with wrk."""

import json
import re
from pathlib import Path

import items
from mcp_client import HttpClient, result_of, tool_call
from processes import Failure, run


def check_answer(contender, rows):
    """Looks for every row in one reply, which would cost too much under load."""
    keys = range(4321, 4321 + rows)
    with HttpClient(contender.process, contender.port) as client:
        reply = client.exchange(tool_call(*contender.call(rows, keys[0], keys[-1])))
    text = "".join(block["text"] for block in result_of(reply)["content"])
    if re.findall(r"Item #\d+\.", text) != [items.name(key) for key in keys]:
        raise Failure(f"{contender.process.args[0]} gave the wrong rows: {text[:1000]}")


def wrk_command(contender, rows, clients, seconds):
    request = tool_call(*contender.call(rows, "<FIRST>", "<LAST>"), request_id="<ID>")
    # A key that is an argument of its own is a number.
    body = re.sub(r'"(<FIRST>|<LAST>)"', r"\1", request.body.decode())
    return [
        "wrk", "--threads=1", f"--connections={clients}", f"--duration={seconds}s", "--timeout=10s",
        f"--script={Path(__file__).with_suffix('.lua')}",
        *(f"--header={name}: {value}" for name, value in request.headers.items()),
        f"http://127.0.0.1:{contender.port}/mcp", "--", str(rows), str(items.COUNT), body,
    ]


def drive(contender, rows, clients, seconds):
    output = run(wrk_command(contender, rows, clients, seconds))
    line, _, example = output.partition("RESULT ")[2].partition("\n")
    result = json.loads(line)
    if (failed := result.pop("failed")) or not result["calls"]:
        raise Failure(
            f"{contender.process.args[0]} answered {result['calls']} calls, "
            f"and {failed} were wrong or failed. {example}"
        )
    return result | {"calls_per_second": result["calls"] / result["seconds"]}
