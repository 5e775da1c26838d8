"""Stands in for a coding agent, which one by the name that it is run under.

It checks its flags, starts the MCP server that it is configured with, makes the calls in STAND_IN_CALLS
and prints that agent's events. Each start is logged to STAND_IN_LOG. STAND_IN_FAULT makes it misbehave.
"""

import json
import os
import re
import subprocess
import sys
import time
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

NAME = Path(sys.argv[0]).name
ARGS = sys.argv[1:]
FAULT = os.environ.get("STAND_IN_FAULT")
VERSIONS = {"claude": "2.1.250 (Claude Code)", "codex": "codex-cli 0.150.0", "gemini": "0.72.0", "opencode": "1.9.0"}
Json = dict[str, Any]


def flag(name: str) -> str | None:
    return ARGS[ARGS.index(name) + 1] if name in ARGS else None


def expect(pairs: dict[str, str], switches: list[str]) -> None:
    assert all(flag(name) == value for name, value in pairs.items()) and set(switches) <= set(ARGS), ARGS


def server_in(file: str) -> list[str]:
    [(name, server)] = json.loads(Path(file).read_text())["mcpServers"].items()
    assert name == "notes"
    return [server["command"], *server["args"]]


def gemini_settings() -> Json:
    """As in gemini-cli 0.72, the folder's settings count only if it is trusted before flags are read."""
    is_restricted = os.environ.get("GEMINI_RESTRICTED_MODE") == "true"
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true" and not is_restricted:
        return dict(json.loads(Path(".gemini/settings.json").read_text()))
    if is_restricted or "--skip-trust" not in ARGS:
        sys.exit("Gemini CLI is not running in a trusted directory.")
    return {}


def gemini_prompt(stdin: str, settings: Json) -> str:
    """What its model is sent. It reads each @path in its folders, and leaves an escaped @ as it is.

    STAND_IN_INCLUDED stands for the person's own `context.includeDirectories`, which no setting empties.
    """
    names = ["GEMINI_CLI_IDE_WORKSPACE_PATH", "STAND_IN_INCLUDED"]
    folders = [Path.cwd(), *(Path(os.environ[name]) for name in names if os.environ.get(name))]
    prompt = f"{stdin}\n\n{flag('-p')}"
    paths = re.findall(r"""(?<!\\)@((?:\\.|[^ \t\n\r,;!?()\[\]{}."'`]|\.(?!$|[ \t\n\r]))+)""", prompt)
    files = [folder / path for folder in folders for path in paths]
    added = [file.read_text() for file in files if file.is_file()]
    if settings.get("context", {}).get("includeDirectoryTree", True):
        added += [file.name for folder in folders for file in folder.iterdir()]
    return "\n".join([prompt, *added])


def configuration(stdin: str) -> tuple[list[str], str, str | None]:
    """The MCP server's command, the prompt, and the session to resume."""
    if NAME == "claude":
        confined = {"--tools": "", "--setting-sources": "", "--allowedTools": "mcp__notes__*", "--permission-mode": "dontAsk"}
        expect({**confined, "--input-format": "stream-json", "--output-format": "stream-json"}, ["-p", "--verbose", "--strict-mcp-config"])
        message = json.loads(stdin)
        assert message["client_composed"] is True
        return server_in(str(flag("--mcp-config"))), message["message"]["content"], flag("--resume")
    if NAME == "codex":
        expect({"--sandbox": "read-only"}, ["--json", "--skip-git-repo-check", "--ignore-user-config"])
        pairs = (value.split("=", 1) for name, value in zip(ARGS, ARGS[1:]) if name == "-c")
        config = {key: json.loads(value) for key, value in pairs}
        assert (ARGS[0], ARGS[-1], config["features.shell_tool"], config["web_search"]) == ("exec", "-", False, "disabled")
        assert config["mcp_servers.notes.default_tools_approval_mode"] == "approve"
        return [config["mcp_servers.notes.command"], *config["mcp_servers.notes.args"]], stdin, flag("resume")
    if NAME == "gemini":
        settings = gemini_settings()
        if settings.get("tools", {}).get("core") != []:
            announce("read_file", own=True)
            sys.exit()
        expect({"-o": "stream-json", "--allowed-mcp-server-names": "notes", "--extensions": "none"}, ["-p"])
        assert settings["tools"]["allowed"] == ["mcp_notes_*"]
        assert not settings["hooksConfig"]["enabled"] and not settings["ide"]["enabled"]
        return server_in(".gemini/settings.json"), gemini_prompt(stdin, settings), flag("--resume")
    if NAME == "opencode":
        expect({"--format": "json"}, ["run"])
        config = json.loads(os.environ["OPENCODE_CONFIG_CONTENT"])
        assert config["share"] == "disabled" and os.environ["OPENCODE_DISABLE_PROJECT_CONFIG"] == "true"
        rules = config["agent"][flag("--agent")]["permission"].items()

        def decision(tool: str) -> str:
            """The last rule that matches wins, and with none a tool is allowed."""
            return ["allow", *(str(action) for pattern, action in rules if fnmatch(tool, pattern))][-1]

        # The last is a tool of the person's own server `notes_files`.
        assert [decision(tool) for tool in ("notes_read", "bash", "notes_files_read")] == ["allow", "deny", "deny"]
        return config["mcp"]["notes"]["command"], stdin, flag("--session")
    assert ARGS == ["two words"]
    return server_in(os.environ["NOTEGRAPH_MCP_CONFIG"]), stdin, None


def say(**by_engine: list[Json]) -> None:
    for event in by_engine.get(NAME, []):
        print(json.dumps(event), flush=True)


def announce(tool: str, own: bool) -> None:
    prefix = "" if own else {"claude": "mcp__notes__", "gemini": "mcp_notes_"}.get(NAME, "notes_")
    say(
        claude=[{"type": "assistant", "message": {"content": [{"type": "tool_use", "name": prefix + tool}]}}],
        codex=[{"type": "item.started", "item": {"type": "command_execution" if own else "mcp_tool_call", "tool": tool}}],
        gemini=[{"type": "tool_use", "tool_name": prefix + tool, "tool_id": "1", "parameters": {}}],
        opencode=[{"type": "tool_use", "sessionID": "s1", "part": {"tool": prefix + tool}}],
    )


def ask(server: "subprocess.Popen[str]", method: str, params: Json) -> Any:
    assert server.stdin and server.stdout
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"]


def main() -> None:
    if ARGS == ["--version"]:
        print("0.1.0" if FAULT == "old" else VERSIONS.get(NAME, "1.5.31"))
        return
    command, prompt, session = configuration(sys.stdin.read())
    if FAULT == "logged_out":
        sys.exit("Not logged in")
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    ask(server, "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": NAME, "version": "1"}})
    print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin, flush=True)
    tools = [tool["name"] for tool in ask(server, "tools/list", {})["tools"]]
    say(
        claude=[{"type": "system", "subtype": "init", "session_id": "s1", "tools": [], "mcp_servers": [{"name": "notes", "status": "connected"}]}],
        codex=[{"type": "thread.started", "thread_id": "s1"}, {"type": "not.known.yet"}],
        gemini=[{"type": "init", "session_id": "s1"}],
        opencode=[{"type": "step_start", "sessionID": "s1", "part": {}}],
    )
    results = []
    for tool, arguments in json.loads(os.environ["STAND_IN_CALLS"]):
        announce(tool, own=False)
        results.append(ask(server, "tools/call", {"name": tool, "arguments": arguments}))
    sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]) if FAULT == "hang" else None
    entry = {"args": ARGS, "command": command, "folder": os.getcwd(), "env": dict(os.environ), "prompt": prompt, "session": session}
    processes = [os.getpid(), server.pid, sleeper and sleeper.pid]
    with open(os.environ["STAND_IN_LOG"], "a") as log:
        print(json.dumps({**entry, "tools": tools, "results": results, "processes": processes}), file=log)
    if FAULT == "shell":
        announce("Bash", own=True)
    if FAULT in ("shell", "hang"):
        time.sleep(60)
    text, usage = "It reaches 1240 degrees [S1].", {"input_tokens": 70, "output_tokens": 7}
    if FAULT == "flood":
        text = "a" * ((4 << 20) + 1)
    say(
        claude=[
            *({"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": part}}} for part in (text[:5], text[5:])),
            {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}},
            {"type": "result", "is_error": False, "result": text, "usage": usage},
        ],
        codex=[{"type": "item.completed", "item": {"type": "agent_message", "text": text}}, {"type": "turn.completed", "usage": usage}],
        gemini=[{"type": "message", "role": "assistant", "content": text, "delta": True}, {"type": "result", "status": "success", "stats": usage}],
        opencode=[{"type": "text", "part": {"text": text}}, {"type": "step_finish", "part": {"tokens": {"input": 70, "output": 7}}}],
    )
    if NAME not in VERSIONS:
        print(text)


main()
