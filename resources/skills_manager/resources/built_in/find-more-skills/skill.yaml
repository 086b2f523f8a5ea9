version: "2"
description: Use when a task may have a skill that is not listed here. Produces the names and files of the skills that may fit.
summary: More skills exist. `skm match "THE TASK"` names those that fit; `skm prompt` prints them.
priority: 1000000
