"""Describes Waypost's public interface, as a running program and its Python package show it.

tests/test_released.py compares the description of this checkout with that of a release, which
this script prints:

    WAYPOST_PROGRAM=RELEASE/target/release/waypost scripts/desktop \\
        python tests/released_interface.py RELEASE > tests/samples/interface-VERSION.json

Each subject, such as a command or a method, `has` things that must stay, and `requires` arguments
to which none may be added.
"""

import dataclasses
import importlib
import inspect
import json
import re
import shutil
import sys
import tempfile
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from harness import FIXTURES, PROGRAM, SYSTEM_PYTHON, App, run, waypost
from mcp_clients import Bare

Subject = dict[str, list[str]]
Interface = dict[str, Subject]

# Help does not list these, but a released extension or library starts them.
HIDDEN_COMMANDS = ["bridge"]
# Whether a reply has these depends on the moment. The Rust API's test pins their names.
OCCASIONAL_FIELDS = {"notes", "remedy", "reason", "states", "was"}
FLAG = re.compile(r"^ +(?:(-\w), )?(--[\w-]+)(?:\.\.\.)?( <|\[=<)?", re.MULTILINE)
CHOICES = re.compile(r"\[possible values: ([^\]]+)\]")


def subject(has: Iterable[str], requires: Iterable[str] = ()) -> Subject:
    return {"has": sorted(set(has)), "requires": sorted(set(requires))}


def section(text: str, title: str) -> list[str]:
    """The first word of each entry under one heading of a help text."""
    body = text.partition(f"\n{title}:\n")[2].partition("\n\n")[0]
    return re.findall(r"^  (\S+)", body, re.MULTILINE)


def command_line(path: tuple[str, ...] = ()) -> Interface:
    """The command at `path` and those under it: flags, positional arguments and choices."""
    text = run(*path, "-h").stdout
    has = [f"choice {it}" for choices in CHOICES.findall(text) for it in choices.split(", ")]
    for short, long, value in FLAG.findall(text):
        has += [name + (" VALUE" if value else "") for name in (short, long) if name]
    positionals = list(enumerate(section(text, "Arguments"), 1))
    has += [f"argument {place}" for place, _ in positionals]
    has += [f"argument {place} repeats" for place, name in positionals if name.endswith("...")]
    requires = [f"argument {place}" for place, name in positionals if name.startswith("<")]
    usage = text.partition("Usage: ")[2].partition("\n")[0]
    requires += re.findall(r" (--[\w-]+|<COMMAND>)", usage)
    found = {" ".join(("waypost", *path)): subject(has, requires)} if text else {}
    for name in section(text, "Commands") + ([] if path else HIDDEN_COMMANDS):
        if name != "help":
            found |= command_line((*path, name))
    return found


def schema_facts(schema: dict[str, Any], path: str = "") -> Iterator[str]:
    yield f"{path}: {schema['type']}"
    yield from (f"{path} = {choice}" for choice in schema.get("enum", ()))
    for name, field in schema.get("properties", {}).items():
        yield from schema_facts(field, f"{path}/{name}")
    if "items" in schema:
        yield from schema_facts(schema["items"], f"{path}[]")


def mcp_tools() -> Interface:
    """Each tool's arguments, with their types and choices."""
    with Bare("--allow-scripts", "--allow-arguments") as server:
        server.initialize()
        tools = server.request("tools/list")["result"]["tools"]
    schemas = {tool["name"]: tool["inputSchema"] for tool in tools}
    return {
        name: subject(schema_facts(schema), schema.get("required", ()))
        for name, schema in schemas.items()
    }


def json_fields(value: Any, path: str = "") -> Iterator[str]:
    """The path and type of each value inside a reply."""
    if isinstance(value, dict):
        for name in value.keys() - OCCASIONAL_FIELDS:
            yield from json_fields(value[name], f"{path}/{name}")
    elif isinstance(value, list):
        yield f"{path}: list"
        for item in value:
            yield from json_fields(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def replies(app: App, folder: Path) -> Interface:
    """The fields of real replies about the console fixture, on the command line and over MCP."""
    (folder / "steps.yaml").write_text("[{read: Total, save_as: total}, find: Nowhere]")
    commands: dict[str, list[object]] = {
        "doctor": ["doctor"],
        "windows": ["windows"],
        "models": ["models", "list"],
        "classify": ["classify"],
        "snapshot": ["snapshot"],
        "screenshot": ["screenshot", folder / "screen.png"],
        "find": ["find", "Add"],
        "find --all": ["find", "role:textbox", "--all"],
        "find, ambiguous": ["find", "role:textbox"],
        "read": ["read", "Total"],
        "wait": ["wait", "Add"],
        "click": ["click", "Add"],
        "type": ["type", "Left", "one"],
        "set": ["set", "Right", "two"],
        "run": ["run", folder / "steps.yaml"],
        "run --check": ["run", folder / "steps.yaml", "--check"],
    }
    found = {name: waypost(*words, *app.target) for name, words in commands.items()}
    calls: dict[str, dict[str, object]] = {
        "get_window_tree": {},
        "validate_element": {"selector": "Add"},
        "click_element": {"selector": "Add"},
        "execute_sequence": {"yaml": "[click: Add]"},
    }
    with Bare() as server:
        server.initialize()
        for name, arguments in calls.items():
            reply = server.request(
                "tools/call", name=name, arguments={**arguments, "window": app.title}
            )
            found[name] = reply["result"]["structuredContent"]
    return {name: subject(json_fields(reply)) for name, reply in found.items()}


def choices_in(annotation: Any) -> Iterator[str]:
    if typing.get_origin(annotation) is typing.Literal:
        yield from typing.get_args(annotation)
    else:
        for part in typing.get_args(annotation):
            yield from choices_in(part)


def signature(function: Any) -> Subject:
    """How a function may be called: its parameters' names, places, defaults and choices."""
    has = ["async"] if inspect.iscoroutinefunction(function) else []
    requires = []
    hints = typing.get_type_hints(function, localns={"Self": Any})
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        name = parameter.name
        has += [f"{name} takes {choice}" for choice in choices_in(hints.get(name))]
        if parameter.kind is parameter.VAR_POSITIONAL:
            has.append(f"*{place}")
            continue
        has.append(name)
        if parameter.kind is not parameter.KEYWORD_ONLY:
            has.append(f"{name} at {place}")
        if parameter.default is parameter.empty:
            requires.append(name)
        else:
            has.append(f"{name} = {parameter.default!r}")
    return subject(has, requires)


def python_class(name: str, kind: type) -> Interface:
    bases = [base for base in kind.__mro__ if not base.__name__.startswith("Base")]
    has = [f"is {base.__name__}" for base in bases if issubclass(base, Exception)]
    has += [f"code {kind.code}"] if hasattr(kind, "code") else []
    if issubclass(kind, tuple):
        has += [f"{field} at {place}" for place, field in enumerate(kind._fields)]
    if dataclasses.is_dataclass(kind):
        has += [field.name for field in dataclasses.fields(kind)]
    found = {}
    own = {key for base in kind.__mro__ if "waypost" in base.__module__ for key in vars(base)}
    public = {key for key in own if not key.startswith("_")}
    for key in sorted(public | ({"__init__"} if name.endswith("Waypost") else set())):
        has.append(key)
        if inspect.isfunction(member := getattr(kind, key)):
            found[f"{name}.{key}"] = signature(member)
    return {name: subject(has), **found}


def python_package(checkout: Path, folder: Path) -> Interface:
    """The package's names and signatures. Its native module is the one built beside the program."""
    shutil.copytree(checkout / "crates/python/python/waypost", folder / "waypost")
    (folder / "waypost/_native.so").symlink_to(Path(PROGRAM).with_name("libwaypost_native.so"))
    sys.path.insert(0, str(folder))
    try:
        package = importlib.import_module("waypost")
    finally:
        sys.path.remove(str(folder))
    found = {"waypost": subject(package.__all__)}
    for name in package.__all__:
        if inspect.isclass(item := getattr(package, name)):
            found |= python_class(name, item)
        elif callable(item):
            found[name] = signature(item)
    return found


def main(checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        app = App([SYSTEM_PYTHON, FIXTURES / "console.py", "Fixture"], "Fixture", folder)
        try:
            app.window()
            app.tell("sync")
            parts = {
                "command line": command_line(),
                "mcp": mcp_tools(),
                "replies": replies(app, folder),
                "python": python_package(checkout, folder),
            }
        finally:
            app.close()
    # One line for each subject keeps the file short, and its differences readable.
    blocks = [
        f"{json.dumps(part)}: {{\n"
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(it)}" for name, it in subjects.items())
        + "\n}"
        for part, subjects in parts.items()
    ]
    print("{" + ",\n".join(blocks) + "}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
