"""Reads what an extension says of itself from its syntax, without running any of it."""

import ast
import json
from pathlib import Path
from typing import Any

CONSTANTS = {
    "NAME": "name",
    "__version__": "version",
    "SCOPES": "scopes",
    "CONFIG_SCHEMA": "configSchema",
}


def declared_constants(module: ast.Module) -> dict[str, Any]:
    found = {}
    for node in module.body:
        if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
            continue
        target = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        if target in CONSTANTS:
            try:
                found[CONSTANTS[target]] = ast.literal_eval(node.value)
            except ValueError:
                continue  # Computed, so it is the extension's own business.
    return found


def registered_names(nodes: list[ast.AST], kind: str) -> list[str]:
    names = []
    for node in nodes:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        for decorator in node.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if isinstance(call.func, ast.Attribute) and call.func.attr == kind:
                given = call.args + [k.value for k in call.keywords if k.arg in ("name", "uri")]
                is_named = given and isinstance(given[0], ast.Constant)
                names.append(str(ast.literal_eval(given[0])) if is_named else node.name)
    return names


def parse(file: Path) -> ast.Module:
    source = file.read_bytes()
    if b"\0" in source:  # As in UTF-16, where Python would speak only of null bytes.
        raise ValueError(f"{file.name} is not saved as UTF-8.")
    return ast.parse(source, file.name)


def read_manifest(path: Path) -> dict[str, Any]:
    entry = path / "__init__.py" if path.is_dir() else path
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    modules = {file: parse(file) for file in files}
    nodes = [node for module in modules.values() for node in ast.walk(module)]
    writes = any(isinstance(node, ast.Attribute) and node.attr == "transaction" for node in nodes)
    return {
        "description": " ".join((ast.get_docstring(modules[entry]) or "").split("\n\n")[0].split()),
        "scopes": ["db:read", "db:write"] if writes else ["db:read"],
        "tools": registered_names(nodes, "tool"),
        "resources": registered_names(nodes, "resource"),
        "prompts": registered_names(nodes, "prompt"),
        **declared_constants(modules[entry]),
    }


def print_manifest(path: Path) -> None:
    try:
        print(json.dumps(read_manifest(path), default=list))
    except (SyntaxError, ValueError, OSError) as error:
        print(json.dumps({"problem": f"{type(error).__name__}: {error}"}))
