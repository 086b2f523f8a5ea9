name: Review changes
version: 1.0.0
author: Skills Manager
description: Use when asked to review a diff, branch or pull request. Produces findings ranked by harm, each with file, line and fix.
summary: Review a change and rank the findings by harm.
triggers: [code review, 代码审查]
tags: [review]
load: always
priority: 5
