version: "2"
description: Use when a task may have a skill that is not listed here. Produces the names and files of the skills that may fit.
summary: More skills exist than are listed. `skm match "THE TASK"` names those that may fit, and `skm prompt` prints them.
priority: 1000000
