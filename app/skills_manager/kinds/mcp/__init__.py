"""The kind `mcp`: an MCP server."""

from skills_manager.adapters.kind import Kind
from skills_manager.adapters.pack import SERVER
from skills_manager.base.language import later

FIRST_COMMAND = "your-server-program"
"""What a new pack starts with. No tool should try to run it."""
_FIRST_SETTINGS = """\
server:
  command: your-server-program
  # args: [-y, some-mcp]
  # env: {SOME_TOKEN: "${SOME_TOKEN}"}  # name a secret; never type it here
# A remote server has these in place of `command`:
#   url: https://example.com/mcp
#   headers: {Authorization: "Bearer ${SOME_TOKEN}"}
"""

KIND = Kind(
    SERVER,
    "mcp_servers",
    later("MCP server"),
    (later("{n} MCP server"), later("{n} MCP servers")),
    explained=later("MCP server: more tools for the agent"),
    position=2,
    other_names=("mcp-server", "server"),
    loads=later("When the tool starts"),
    runs=True,
    gate=later("'{id}' needs your OK: an MCP server runs on your machine, or is given your tokens."),
    first_description="The MCP server {title}.",
    first_settings=_FIRST_SETTINGS,
    placeholder=f"command: {FIRST_COMMAND}",
)
