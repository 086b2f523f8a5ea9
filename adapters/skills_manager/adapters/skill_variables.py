"""The variables that a skill's text or hooks may use. Packs hold them as Claude Code writes them."""

SKILL_DIR, PROJECT_DIR, PLUGIN_ROOT = "CLAUDE_SKILL_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"
SESSION_ID = "${CLAUDE_SESSION_ID}"
