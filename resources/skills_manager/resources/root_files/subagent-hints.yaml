allow: [read, search]  # of read, search, edit, shell, web and mcp:SERVER. Without this line it may use all.
# unrestricted_in: [codex]  # tools that can't enforce `allow`, and may have it all the same
# for_tool: {claude-code: {model: sonnet}}  # fields that go to one tool alone
