hooks:
  PostToolUse:  # or SessionStart, UserPromptSubmit, PreToolUse, Stop, PreCompact, SessionEnd
    - matcher: Edit|Write
      command: scripts/run.sh
      timeout: 30  # seconds
