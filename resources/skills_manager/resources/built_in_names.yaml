# The skills and commands that a tool brings itself. `skm doctor` notes a skill that has one of these names.
# Claude Code 2.1.358 lists its own in the first line of `claude -p hi --output-format stream-json --verbose`.
claude-code: [
  agents, auto-mode-setup, autocompact, batch, claude-api, clear, code-review, color, compact, config, context, dataviz,
  debug, deep-research, doctor, effort, fast, fewer-permission-prompts, focus, goal, heapdump, init, insights,
  list-agents, loop, mcp, model, output-style, plugin-authoring, recap, reload-plugins, reload-skills, rename, run,
  run-skill-generator, security-review, simplify, team-onboarding, update-config, usage, verify, workflow-authoring,
]
