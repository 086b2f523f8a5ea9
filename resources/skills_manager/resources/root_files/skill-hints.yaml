# The description should say when to use the pack and what it produces. Also possible:
# triggers: [a phrase, another]
# tags: [web]
# globs: ["**/*.py"]   # only for these files
# load: listed         # always | listed | routed | manual
# priority: 0          # higher wins
