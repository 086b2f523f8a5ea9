server:
  command: your-server-program
  # args: [-y, some-mcp]
  # env: {SOME_TOKEN: "${SOME_TOKEN}"}  # name a secret; never type it here
# A remote server has these in place of `command`:
#   url: https://example.com/mcp
#   headers: {Authorization: "Bearer ${SOME_TOKEN}"}
