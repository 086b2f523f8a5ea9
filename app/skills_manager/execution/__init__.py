"""Running a pack's commands, and other programs, safely."""
