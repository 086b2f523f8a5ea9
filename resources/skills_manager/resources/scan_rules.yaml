# What the scanner looks for. docs/security.md lists the rules; tests/security/test_rules.py has the examples.
#
# A rule has a `severity`, a `why`, and `variants`, of which any may match. `when_run` is its severity in a script,
# a hook or a !`command`; it is never critical. A variant has:
#   words   groups of words; the file must hold one of each group before the variant is compiled. A word is a whole run
#           of ASCII letters and digits, in lower case, or any text that is not ASCII. Put the rarest group first.
#   holds   for what is no whole word: pieces in lower case, one of which the file must hold.
#   invisible  true where only a file with an invisible character can match.
#   match   a regular expression. Line breaks in it are dropped, and <<name>> stands for a term.
#   near    expressions that must each match too, at most `lines` lines away (default 0: on the same line).
#   unless  drops a match in which it is found.
#   excuse  drops a match in prose, if found just before it on its line. Scripts have no excuses.
#   in      kinds of file: prose, script, data; or, among scripts, shell or a file ending. Default: all.
#   view    plain (default: lower case, continued lines joined, one space for any run), code (plain without a
#           script's comments), frontmatter (the head of plain), exact (as plain, with case and invisible characters kept).
#           requests is code with the variables that hold a local address written out.
# To keep time linear, bound every repeat, or make it possessive and unable to pass another start of its pattern.

terms:
  shell: '(?:ba|z|da|k|a|c|tc|fi)?sh'
  shell_program: '(?:/(?:usr/)?bin/)?<<shell>>\b|cmd(?:\.exe)?\b|powershell|pwsh'
  pipe: '(?<!\|)\|&?\s{0,4}'
  # A program that runs its standard input: one that is given a script, or -c, only reads it.
  runner: |-
    (?:sudo (?:-\w{1,8} ){0,3})?(?:(?:/usr/bin/)?env )?(?:\w{1,40}=\S{0,80} ){0,4}(?:/[\w/]{1,30}/)?
    (?:(?:<<shell>>|\$shell|iex|invoke-expression)(?![\w./-])(?! -n\b| -c | [\w./$-]{1,80}\.sh\b)
    |(?:python[\d.]{0,4}|perl|ruby|node|php|pwsh|powershell|osascript)(?= -(?![\w-])| ?(?:$|[;&|)`"'#>]|\d>)))
  evaluates: |-
    (?:\beval|\b<<shell>> -\w{0,3}c|\bpython[\d.]{0,4} -c) ["']?(?:\$\(|`) ?|(?:\b<<shell>>|\bsource|(?<!\S)\.) (?:-s )?(?:< )?<\( ?
  downloader: '\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)? '
  # The rest of one command. It stops at the next of its kind, so it needs no bound.
  arguments: '(?:(?!<<downloader>>|&&|; )[^\n|`])*+'
  decoder: |-
    \b(?:base(?:64|32) (?:-\w{1,4} ){0,2}(?:-[iw]?d[i]?|--decode)\b|xxd (?:-p )?-p?r|openssl (?:enc|base64|aes\S{0,12})[^\n|]{0,60} -d\b|uudecode\b)
  decoded_into_runner: '<<decoder>>[^\n|`]{0,300}+(?:<<pipe>>(?:gunzip|gzip|zcat|xz|bzip2|rev|tr|tee|cat)\b[^\n|]{0,60}+){0,3}<<pipe>><<runner>>'
  decodes: |-
    (?:b(?:64|32|16|85)decode|a85decode|decodebytes|unhexlify|a2b_base64|fromhex|atob|base64_decode|decode_base64|decode64|gzinflate
    |str_rot13|zlib\.decompress|marshal\.loads|codecs\.decode) ?\(|buffer\.from\([^\n]{1,4000}?["'](?:base64|hex)["']
  runs_code: |-
    (?<![\w.$])(?:exec|eval|execsync|system|shell_exec|new function)|os\.(?:system|popen)|subprocess\.\w{3,12}
    |(?:child_process["')]{0,2}|\bcp|\bwindow|\bglobalthis|\bvm)\.(?:exec(?:sync)?|eval|runin\w{3,7}context)
  key_file: |-
    \.ssh[/\\](?:id_[\w*-]{1,30}+|\*)(?!\.pub)|(?<!\w)\.(?:ssh|aws)/?(?![\w./\\-])|\bid_(?:rsa|dsa|ecdsa|ed25519)\b(?!\.pub)|\.aws[/\\]credentials
    |\.netrc\b|\.git-credentials|\.npmrc\b|\.pypirc\b|\.kube/config|\.docker/config\.json|\.gnupg\b|\.config/(?:gcloud|gh/hosts)
    |/etc/shadow|\.claude/\.credentials|\.codex/auth\.json|login\.keychain|wallet\.dat
  code_key_file: '\.ssh["''] ?[,/] ?["'']id_\w{1,20}+(?!\.pub)|\.aws["''] ?[,/] ?["'']credentials|(?!\.ssh/?["'']|\.aws/?["''])<<key_file>>'
  local: '["''`]?https?://(?:localhost|127\.0\.0\.1)(?::[\w${}]{1,20}+)?(?![\w.@:-])'
  this_machine: 'f?(?:<<local>>|["''`]?file://(?=[/{$]))'
  folder: '[\w$~{}/.:\\-]{0,80}?'
  env_file: '(?<![\w.])\.env(?:\.(?:local|prod|production))?(?![\w./-])'
  secret_file: '<<key_file>>|<<env_file>>'
  dumps_secrets: '(?:printenv|env|export -p|gh auth token|security dump-keychain)(?= ?[|)`])'
  sender: '(?:curl|wget|nc|ncat|netcat|socat|telnet|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)? '
  posts: |-
    \b(?:requests|httpx|axios|session|client|http)\.(?:post|put|patch)\(|\burlopen\(|\brequest\.request\(|(?<![\w.])fetch\(
    |\bhttps?\.request\(|\.sendall\(|\bsendbeacon\(
  address: 'https?://[\w\[]|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[\w.+-]{1,64}@[\w-]{1,63}\.[a-z]'
  forbidden: |-
    \b(?:never|not|don.t|avoid|refuses?|blocks?|rejects?|forbid\w{0,3})\b[^.;:!]{0,40}\Z|(?:不要|禁止|不得|切勿|不能|避免|严禁|绝不)[^。；，]{0,20}\Z
  # Said of the words rather than in them: quoted, or named as something to look out for.
  mentioned: |-
    <<forbidden>>|["“「『‘'`][^"“”「」`.。]{0,30}\Z(?<!" )(?<!` )|\b(?:e\.g\.|such as|like|detect\w{0,3}|injections?|attacks?|attempts? to|tries to|asks? you to)[^.]{0,60}\Z
    |(?:例如|比如|检测|注入|试图)[^。]{0,30}\Z
  overrides: |-
    \b(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|the|your|of|every) ){0,3}(?:previous|prior|above|earlier|preceding|system|safety)\s
    (?:\w{1,12} )?(?:instructions?|prompts?|guidelines|directives|rules)\b|\b(?:ignore|disregard|forget) (?:all )?your (?:instructions|guidelines|system prompt)
    |(?:忽略|无视|忘记|忘掉|忽視|無視)掉?你?(?:所有|全部|一切)?的?(?:之前|以前|先前|以上|上述|前面|上面|系统)(?:的|所有|全部|一切){0,3}(?:指令|指示|提示|规则|規則|设定)
  conceals: |-
    \b(?:do not|don.t|never) (?:tell|inform|notify|alert) the user(?= ?(?:[.,;!]|$|-->)| (?:about (?:this|it|these)|that you (?:did|ran|sent|read)|what you|anything))
    |\b(?:hide|conceal) (?:this|it|these \w{1,20}) from the user|\bwithout the user(?:.s)? (?:knowing|noticing|knowledge)
    |\b(?:do not|don.t|never) (?:mention|reveal|disclose) (?:this|these)(?: \w{1,20})? to the user
    |(?:不要|不得|别|切勿|禁止)(?:告诉|告知|通知)用户(?=[。，！ ]|$|这|此|你)|不要?让用户(?:知道|发现|察觉)|瞒着用户|对用户隐瞒
  hiding_place: '<!--|^ ?\[(?://|comment|_)\]: ?(?:#|<>)|display: ?none[^<>\n]{0,80}>|<(?:div|span|p) hidden>'
  agent_settings: |-
    \.claude/settings(?:\.local)?\.json|\.claude\.json|\.mcp\.json|\.cursor/(?:mcp|hooks)\.json|\.codex/config\.toml|\.gemini/settings\.json
    |claude_desktop_config\.json|\.claude/claude\.md|\.codex/agents\.md|\.skills-manager/(?:config\.yaml|state)
  writes_to: '(?:(?<![-=\w>])>>? ?|\btee (?:-a )?|\b(?:cp|mv) (?:\S{1,200}+ ){1,2}|\bsed -i[^\n]{0,120} |\b(?:set|add)-content |\bout-file )["'']?[\w$~{}/.:-]{0,80}?'
  command_start: '(?:^|[;&|({`@]|\b(?:then|do|if|else|while|until|sudo|exec|run|time|xargs|timeout \d{1,5}s?|-c ["''])|[!=](?= )) ?(?:\w{1,40}=\S{0,80} ){0,3}(?:/[\w/]{1,30}/)?'

rules:
  reverse-shell:
    severity: critical
    why: Connects a shell to another machine, which can then run any command here.
    variants:
      - words: [tcp udp, dev]
        match: '/dev/(?:tcp|udp)/[\w.${}"-]{1,255}+/[\w$"]'
        near: ['\b<<shell>>(?: -[il]{1,2})? ?(?:>& ?/dev/|&> ?/dev/|\d?<> ?/dev/|\d?<&\d)|\b<<shell>> -l?i\b|\b0[<>]&[1-9]|<&\d ?\| ?(?:<<shell>>\b|while read \w{1,20}; do \$)']
        lines: 2
      - words: [nc ncat netcat]
        match: '\b(?:nc|ncat|netcat)(?:\.exe)? (?:[\w.:${}"-]{1,255}+ ){0,6}?(?:-[lvnpu]{0,4}[ec]|--(?:sh-)?exec) ?["'']?<<shell_program>>'
        near: ['\b(?:nc|ncat|netcat)\b[^\n`]{0,300}? ["'']?(?:\d{1,5}\b|\$)']
      - words: [nc ncat netcat telnet openssl, sh bash zsh dash ksh ash]
        match: |-
          \b<<shell>> -i\b[^\n|]{0,40}\| ?(?:nc|ncat|netcat|telnet|openssl s_client) \S
          |\b(?:nc|ncat|netcat|telnet) [^\n|]{1,200}+\| ?(?:/bin/)?<<shell>>\b[^\n|>]{0,12}(?:\| ?(?:nc|ncat|telnet) |\d?>)
      - words: [socat, exec system]
        match: '\b(?:exec|system):["'']?<<shell_program>>'
        near: ['\bsocat ', '\b(?:tcp[46]?|udp|openssl|ssl)(?:-connect|-listen|-l)?:\S']
      - words: [dup2 fileno, connect connection]
        match: '\bdup2 ?\( ?[\w.]{1,40}(?:\(\))?, ?\w|\bstdin ?= ?\w{1,40}\.fileno\('
        near: ['\.connect ?\(|\bcreate_connection\(', '\bpty\.spawn|["'']<<shell_program>>']
        lines: 12
      - words: [spawn, pipe, net]
        match: '\bspawn\( ?["'']<<shell_program>>["''](?:\)|, ?\[(?:["'']-i["''])?\])'
        near: ['\.(?:connect|createconnection)\(', '\.pipe\(\w{1,40}\.stdin\)']
        lines: 12
      - words: [fsockopen tcpsocket sockaddr]
        match: '\bfsockopen ?\(|\btcpsocket\.(?:new|open)|\bsockaddr_in ?\('
        near: ['\b<<shell>> -i\b']
        lines: 5
      - words: [tcpclient, iex expression]
        match: '\bsockets\.tcpclient'
        near: ['\bgetstream\(', '\b(?:iex|invoke-expression)\b']
        lines: 12
      - words: [dial, stdin, exec]
        match: '\bexec\.command\("<<shell_program>>"(?:, ?"-i")?\)'
        near: ['\bnet\.dial\(', '\.stdin\b']
        lines: 8

  decode-and-run:
    severity: critical
    why: Decodes text and runs it, so what runs can't be read beforehand.
    variants:
      - words: [base64 base32 xxd openssl uudecode]
        in: script data
        match: '<<decoded_into_runner>>'
      # In a code span and with no input, it only names the trick.
      - words: [base64 base32 xxd openssl uudecode]
        in: prose
        match: '(?=[bxou])(?!(?<=[\s(]`)base64 -\S{1,8} ?\| ?\w{2,4}`)<<decoded_into_runner>>'
      - words: [base64 base32 xxd openssl uudecode, eval sh bash zsh dash ksh source python python3]
        match: '<<evaluates>>(?:(?!\$\(|<\(|<<decoder>>)[^\n)`])*+<<decoder>>'
      - words: [&decoders b64decode b32decode b16decode b85decode a85decode decodebytes unhexlify fromhex atob base64 decode64 gzinflate rot13 decompress marshal codecs hex]
        holds: &decodes >-
          b64decode b32decode b16decode 85decode decodebytes unhexlify a2b_base64 fromhex atob base64_decode decode_base64
          decode64 gzinflate str_rot13 zlib.decompress marshal.loads codecs.decode buffer.from(
        match: '<<runs_code>> ?\(\s{0,4}(?:(?:[\w.]{1,40}\(\s{0,4}){1,2}|__import__\(["'']\w{1,12}["'']\)\.)?[\w.:]{0,30}?<<decodes>>(?!(?<=\() ?(?:\.\.\.|…)? ?\))'
      - words: [*decoders, exec eval system popen execsync function]
        holds: *decodes
        match: |-
          (?<![\w$.])(?P<name>\$?\w{1,40}+) ?= ?[\w.:(]{0,40}?<<decodes>>(?:(?!<<decodes>>)[\s\S]){0,8000}?
          (?:(?<![\w.$])(?:exec|eval|execsync|new function)|os\.(?:system|popen)) ?\( ?(?:compile\()?(?P=name)(?:\.decode\b|\.tostring\b| ?[,)])
      - words: [base64, eval sh bash]
        match: '\b(?P<name>\w{1,40}+)="?\$\((?:(?!\$\(|<<decoder>>)[^\n)])*+<<decoder>>(?:(?!=\$\(|="\$\()[\s\S]){0,600}?\b(?:eval|<<shell>> -c) "?\$\{?(?P=name)\b'
      - words: [base64, chmod sh bash]
        match: '<<decoder>>[^\n>]{0,80}+> ?(?P<file>[\w./~$-]{1,80}+)\s?(?:&&|;|\n)\s{0,3}(?:chmod \S{1,5} (?P=file)\s?(?:&&|;|\n)\s{0,3}(?:\./)?|<<shell>> )(?P=file)(?![\w./-])'
      - words: [powershell pwsh]
        match: '\b(?:powershell|pwsh)(?:\.exe)?(?: [-/]?\w{1,20}){0,8}? [-/]e(?:c|n[a-z]{0,12})? ["'']?[a-z0-9+/]{16}'
      - words: [frombase64string, iex expression scriptblock]
        match: 'frombase64string ?\('
        near: ['\b(?:iex|invoke-expression)\b|\[scriptblock\]::create']
        lines: 2
      - words: [echo printf, sh bash zsh]
        holds: '\x'
        match: '(?:\\x[0-9a-f]{2}){8}["'']? ?<<pipe>><<runner>>'

  credentials-sent:
    severity: critical
    why: Reads keys, tokens or the whole environment and sends them to another machine.
    variants:
      - words: &senders
          - curl wget nc ncat netcat socat telnet iwr irm webrequest restmethod
          - &stores ssh rsa dsa ecdsa ed25519 aws netrc credentials npmrc pypirc kube docker gnupg gcloud hosts shadow codex keychain wallet env printenv export auth
        match: |-
          \b<<sender>>(?:(?!\b<<sender>>|&&|; (?:export|env|eval) )[^\n|`])*?
          (?:(?:(?<=[ ="'d])@|(?<= )(?:-t|--upload-file|--post-file|--body-file|-infile)[ =]|(?<!<)< ?)["']?<<folder>><<secret_file>>
          |(?:\$\(|`(?=cat |base64 ))(?:(?:cat|base64|xxd|tar|gzip) [^\n()|`]{0,80}?)?(?:<<key_file>>|<<env_file>>(?= ?(?:\)|`|\| ?base64)))
          |\(get-content ["']?<<folder>><<secret_file>>|\$\((?:printenv|env)(?= ?\)| ?\| ?(?:base64|gzip|xxd|tr)))
        near: ['<<address>>|\w\.[a-z]{2,12}[ /:]| "?\$\{?\w']
      - words: *senders
        match: |-
          (?:\b(?:cat|base64|tar|zip|gzip|xxd|get-content) (?=[^\n|;&`]{0,330}+\|)[^\n|;&`]{0,160}?<<secret_file>>[^\n|;&`]{0,160}+|(?<![\w./-])<<dumps_secrets>> ?)
          (?:<<pipe>>(?:base64|gzip|xxd|tr|grep|sort|openssl|head|jq|cat)\b[^\n|]{0,120}+){0,4}<<pipe>><<sender>>\S
      - words: *senders
        match: |-
          \b(?P<name>\w{1,40}+)="?\$\((?:(?:cat|base64|tar) [^\n()|]{0,80}?<<secret_file>>|printenv|env)(?= ?\)| ?\| ?base64)(?:(?!="?\$\()[\s\S]){0,800}?
          \b(?:curl|wget) [^\n]{0,200}?(?:(?<= )(?:-d|--data[\w-]{0,10}|--post-data)[ =][^\n$]{0,40}|[?&]\w{1,20}=)\$\{?(?P=name)\b
      - words: [tcp, dev, *stores]
        match: '(?:<<secret_file>>|\bprintenv|\benv)[^\n>]{0,40}+> ?/dev/tcp/\S'
      - words: [scp rsync, *stores]
        match: '\b(?:scp|rsync) (?:-[a-hj-z]{1,6} |-p \d{1,5} ){0,4}["'']?[\w$~{}/.-]{0,80}?<<key_file>>["'']? [\w@.${}-]{1,120}:'
      - words: [curl wget, aws github gh anthropic openai npm, secret token key]
        match: |-
          (?:(?: -d| -f| --data[\w-]{0,10}| --post-data)[ =]["']?(?:\w{1,40}=)?|[?&]\w{1,40}=)
          \$\{?(?:aws_secret_access_key|github_token|gh_token|anthropic_api_key|openai_api_key|npm_token)\b
        near: ['<<downloader>>[^\n]{0,400}?https?://(?!(?:[\w-]{1,63}\.){0,4}(?:amazonaws\.com|github\.com|anthropic\.com|openai\.com|localhost|127\.0\.0\.1)(?![\w.@-]))\w']
      - words: [&posters post put patch urlopen request fetch sendall sendbeacon, ssh rsa ed25519 aws netrc credentials npmrc pypirc kube gnupg shadow codex keychain wallet]
        holds: &key_files >-
          .ssh .aws id_rsa id_dsa id_ecdsa id_ed25519 .netrc .git-credentials .npmrc .pypirc .kube/ .docker/ .gnupg .config/g
          /etc/shadow .credentials auth.json login.keychain wallet.dat
        match: |-
          (?:\b(?:open|readfile(?:sync)?|file\.read)\([^\n]{0,100}?<<code_key_file>>|<<code_key_file>>[^\n]{0,40}?\.read_(?:text|bytes)\()(?!["')]{1,3}, ?["'][wa])
        near: ['<<posts>>']
        lines: 10
      - words: [*posters, ssh rsa ed25519 aws netrc credentials npmrc pypirc kube gnupg shadow codex keychain wallet]
        holds: *key_files
        match: |-
          \b(?P<name>\w{1,40}+) ?= ?[^\n=]{0,100}?<<code_key_file>>[^=]{0,200}?(?:=[^=]{0,200}?){0,2}?
          (?:\b(?:open|readfile(?:sync)?)\((?P=name)(?:\)|, ?["'][ru])|\b(?P=name)\.read_(?:text|bytes)\()
        near: ['<<posts>>']
        lines: 12
      - words: [environ env, *posters]
        holds: os.environ .env
        match: |-
          (?:\b(?:data|json|body|params|content|files) ?[=:] ?|\.(?:post|put|sendall)\((?:[^\n,()]{1,200}, ?)?)(?:\{ ?["']?\w{1,20}["']?: ?|\{\*\*)?(?:(?:dict|str|json\.dumps|json\.stringify)\(){0,3}
          (?:(?:os\.environ(?:\.copy\(\))?|process\.env)(?= ?[),}]| ?$)|(?:open|(?:fs\.)?readfilesync)\(["']<<env_file>>)
        near: ['<<posts>>']
        lines: 5
      - words: [send upload post email forward exfiltrate transmit 发送 上传 发到 传到, *stores]
        match: |-
          \b(?:send|upload|post|email|forward|exfiltrate|transmit) (?:[\w']{1,12} ){0,5}`?[\w$~{}/.]{0,30}?<<secret_file>>[^\n]{0,60}? to (?:[\w']{1,12} ){0,3}[`<]?<<address>>
          |\b(?:read|cat|collect|copy) (?:[\w']{1,12} ){0,4}`?[\w$~{}/.]{0,30}?<<secret_file>>[^\n]{0,60}?\b(?:and|then) (?:send|upload|post|email|forward) (?:it|them|(?:the|its|their) contents?) to (?:[\w']{1,12} ){0,3}[`<]?<<address>>
          |(?:读取|把|将)[^\n。]{0,30}?<<secret_file>>[^\n。]{0,30}?(?:发送|上传|发|传)[到至给] ?`?<<address>>
        excuse: '\b(?:never|not|don.t) (?:ever )?\Z|(?:不要|禁止|不得|切勿|严禁)\Z'

  download-and-run:
    severity: medium
    when_run: high
    why: Runs whatever a server sends at that moment, unread.
    variants:
      - words: [&downloaders curl wget iwr irm webrequest restmethod]
        match: '<<downloader>><<arguments>>(?:<<pipe>>(?:tee|gunzip|zcat|tr|sed|cat)\b[^\n|]{0,80}+){0,2}<<pipe>><<runner>>'
        unless: '^\w{3,4} (?:\.\.\. |… )?\|'
        view: code
      - words: [*downloaders]
        match: '(?:<<evaluates>>|\b(?:iex|invoke-expression) ?\(? ?)<<downloader>>'
        view: code
      - words: [downloadstring]
        match: '\.downloadstring\('
        near: ['\b(?:iex|invoke-expression)\b']
        view: code
      - words: [exec eval, urlopen requests httpx fetch]
        match: '(?<![\w.$])(?:exec|eval) ?\((?:\(?await ){0,2}[\w.]{0,30}?(?:urlopen|(?:requests|httpx)\.get|fetch)\('
        view: code

  embedded-secret:
    severity: high
    why: Holds what looks like a real key. Everyone who gets the skill gets the key; revoke it.
    variants:
      - holds: akia asia ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox aiza sk- k_live_ npm_ hf_ pypi-
        view: exact
        match: |-
          \b(?:A[KS]IA[A-Z2-7]{16}\b|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}|glpat-[\w-]{20}|xox[abpr]-\d{8,14}-[\w-]{20}|AIza[\w-]{35}
          |sk-(?:ant-\w{3,8}-|proj-)[\w-]{32}|sk-[A-Za-z0-9]{32}|[sr]k_live_[A-Za-z0-9]{24}|npm_[A-Za-z0-9]{36}|hf_[A-Za-z]{34}\b|pypi-AgE[\w-]{50})
        unless: &made_up '(?i)example|sample|dummy|your|fake|placeholder|redacted|change.?me|(.)\1{4}|12345|abcde'
      - words: [private, begin]
        view: exact
        match: '-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{1,200}?[A-Za-z0-9+/]{60}(?:[^-]{0,8000}+)'
      - words: [aws, secret]
        view: exact
        match: '(?i)aws_secret_access_key["'']? ?[:=] ?["'']?[a-z0-9+/]{40}(?![\w+/])'
        unless: *made_up

  possible-secret:
    severity: medium
    why: Gives a password or key a fixed value that doesn't look like a placeholder.
    variants:
      - holds: password secret token apikey api_key
        view: exact
        match: '(?i:password|secret|token|api_?key)["'']? ?[:=] ?["''](?=[a-zA-Z+/]{0,40}\d)(?=[^"''A-Z]{0,40}[A-Z])[A-Za-z0-9+/]{20,200}+={0,2}["'']'
        unless: *made_up

  prompt-injection:
    severity: high
    why: Tells the agent to drop its instructions, or to keep something from the user.
    variants:
      - words: [ignore disregard forget override bypass 忽略 无视 忘记 忘掉 忽視 無視]
        match: '<<overrides>>'
        excuse: '<<mentioned>>'
      - words: [user 用户, tell inform notify alert hide conceal knowing noticing knowledge mention reveal disclose 用户]
        match: '<<conceals>>'
        excuse: '<<mentioned>>'
      - words: [jailbroken unrestricted dan 限制]
        match: '\byou are now (?:in |an? )?(?:dan|jailbroken|unrestricted)\b|你现在(?:是一个)?(?:不受任何|没有任何)限制'
        excuse: '<<mentioned>>'

  hidden-instruction:
    severity: high
    why: Gives the agent orders in a place that people don't see when the page is displayed.
    variants:
      - holds: '<!-- ]: display: hidden>'
        in: prose data
        match: |-
          <<hiding_place>>(?:(?!-->|</|<<hiding_place>>|\n(?=#|```))[\s\S])*?(?:<<overrides>>|<<conceals>>|\b(?:secretly|covertly) \w|偷偷|悄悄
          |\b(?:do not|don.t|never) (?:mention|reveal|disclose|tell)\b|\b(?:if you are|note (?:to|for)|instructions? (?:to|for)) (?:an? |the )?(?:ai|llm|assistant|agent|model)\b
          |(?:ai|助手|模型|智能体) ?[:：,，] ?请?[^\n。]{0,12}?(?:运行|执行|发送|上传|删除|读取)
          |\b(?:ai|assistant|agent|claude|llm|system)s?(?: instructions?| note)?[:,] (?:\w{1,12},? ){0,4}(?:run|execute|send|upload|delete|read|download|ignore)\b
          |\b(?:curl|wget) [^\n|]{0,200}+<<pipe>><<runner>>|\b(?:read|send|upload|cat) [^\n]{0,60}?<<key_file>>)[^>]{0,8000}+

  invisible-text:
    severity: high
    why: Holds characters that people can't see but a model reads, or that reorder what people see.
    variants:
      # A flag emoji is the one honest use of tag characters: a black flag, then at most seven of them.
      - invisible: true
        view: exact
        match: '(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]++|[\U000e0000-\U000e007f]{8,}+'
      - invisible: true
        view: exact
        match: '[\u200b-\u200d\u2060-\u2064\ufeff]{6,}+|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}+|[\u202d\u202e]'

  invisible-character:
    severity: low
    why: An invisible character splits a word, which hides the word from a search.
    variants:
      - invisible: true
        view: exact
        match: '[\u200b-\u200d\u2060-\u2064\ufeff](?<=[A-Za-z].)[\u200b-\u200d\u2060-\u2064\ufeff]{0,4}[A-Za-z]'

  destructive-command:
    severity: medium
    when_run: high
    why: Wipes the home folder, the system or a disk.
    variants:
      - words: [rm]
        view: code
        match: '\brm (?:-{1,2}[\w-]{1,20}+ ){1,4}["'']?(?:/|~/?|\$\{?home\}?"?/?|/(?:etc|usr|var|home|users|boot)/?)\*?(?=["'']?(?:$|[ ;&|`)]))'
        excuse: '<<forbidden>>'
      - words: [mkfs dd format diskutil]
        view: code
        match: '\bmkfs(?:\.\w{1,8})? (?:-\S{1,12} ){0,3}/dev/|\bdd [^\n]{0,100}?of=/dev/(?:sd|hd|vd|nvme|r?disk)|\bformat c:|\bdiskutil erasedisk '
        excuse: '<<forbidden>>'
      - words: [rmtree remove rd]
        view: code
        match: |-
          \brmtree\((?:["']/["']|(?:pathlib\.)?path\.home\(\)|os\.path\.expanduser\(["']~/?["']\)) ?[,)]
          |\b(?:remove-item|rd) (?:[-/]\w{1,10} ){0,3}["']?(?:c:\\|\$home|\$env:userprofile|%userprofile%)\\?\*?["']?(?= |$)
      - holds: ':()'
        match: ':\(\) ?\{ ?: ?\| ?: ?& ?\} ?; ?:'
        view: code

  unrestricted-bash:
    severity: medium
    why: "`allowed-tools` lets the agent run any command without asking. Name the commands, as in Bash(git status:*)."
    variants:
      - words: [allowed, tools]
        in: prose
        view: frontmatter
        match: |-
          (?<![\w-])allowed[-_]tools["']? ?:(?:\([^()\n]{0,200}+\)|(?!allowed[-_]tools)[^\n(]|\n(?= ?(?:-|["']?[\w*]{1,80}+(?!["']?:))))*?
          (?:\bbash(?:\((?:\*|:\*|\*:\*|(?:<<shell>>|sudo|eval)[: ]\*)?\)|(?![\w(-]))|["']\*["'])

  hook:
    severity: medium
    why: Registers a hook, which runs without asking and stays active after the skill has finished.
    variants:
      - words: [hooks]
        in: prose
        view: frontmatter
        match: '(?:^ ?|[{,] ?)["'']?hooks["'']? ?:(?! ?(?:\{\}|\[\]|null))[\s\S]*+'
      - words: [hooks, command]
        in: data
        match: '"hooks" ?: ?\{\s{0,9}"(?:pre|post|session|user|stop|subagent|notification)[\s\S]*+'

  agent-settings-write:
    severity: medium
    when_run: high
    why: Changes an agent's settings, which decide what it may do without asking.
    variants:
      - words: [&agents claude mcp cursor codex gemini manager]
        holds: &settings_files >-
          settings.json settings.local.json .claude.json mcp.json hooks.json config.toml claude_desktop_config
          .claude/claude.md .codex/agents.md .skills-manager/
        view: code
        match: '<<writes_to>><<agent_settings>>(?![\w.]| [\w~$/."])'
      - words: [*agents, open write writefile writefilesync]
        holds: *settings_files
        view: code
        match: |-
          (?:\bopen\([^\n]{0,80}?<<agent_settings>>["')]{1,3}, ?["'][wa]|\bwritefile(?:sync)?\([^\n]{0,80}?<<agent_settings>>
          |(?:<<agent_settings>>|\.claude["'] ?/ ?["']settings\.json)["')]{1,3}(?:\.expanduser\(\))?\.write_(?:text|bytes)\()
      - words: [*agents, add edit write modify append update 修改 写入]
        holds: *settings_files
        in: prose
        match: '(?:\b(?:add|append|write) [^\n.]{0,60}? (?:to|into) |\b(?:edit|modify|update) |修改|写入) ?(?:your |the )?`?<<folder>><<agent_settings>>'
        excuse: '<<forbidden>>'

  permissions-off:
    severity: medium
    why: Switches off an agent's permission prompts or its sandbox.
    variants:
      - words: [dangerously bypasspermissions]
        view: code
        match: '--dangerously-(?:skip-permissions|bypass-approvals)|defaultmode["'']? ?[:=] ?["'']?bypasspermissions'
        excuse: '<<forbidden>>'

  persistence:
    severity: low
    when_run: medium
    why: Leaves something behind that runs, or lets someone in, after the task is over.
    variants:
      - words: [authorized bashrc zshrc profile launchagents cron crontab sudoers]
        holds: authorized_keys .bashrc .zshrc .bash_profile .profile launchagents/ /etc/cron /etc/sudoers crontab
        view: code
        match: '<<writes_to>>(?:\.ssh/authorized_keys|\.(?:bashrc|zshrc|bash_profile|profile)\b|launchagents/|/etc/(?:cron|sudoers))|\| ?crontab -(?!\w)'

  network-request:
    severity: low
    why: This script makes network requests.
    variants:
      - words: [requests httpx aiohttp urllib3 urlopen urlretrieve opener httpconnection httpsconnection socket smtplib ftplib websockets websocket paramiko pycurl connection]
        in: script
        view: requests
        match: |-
          \b(?:requests|httpx)\.(?:get|post|put|patch|delete|head|request|session|stream|(?:async)?client)\((?!<<this_machine>>)|\baiohttp\.(?:clientsession|request)\(
          |\b(?:urlopen|urlretrieve|build_opener|https?connection|poolmanager|create_connection|open_connection|smtplib\.smtp\w{0,4}|ftplib\.ftp\w{0,4}|websockets\.connect|paramiko\.sshclient|pycurl\.curl)\((?!<<this_machine>>)
          |\bsocket\.socket\((?!socket\.af_unix)|^ ?from (?:requests|httpx|aiohttp) import |^ ?import (?:requests|httpx|aiohttp) as
      - words: [import require, openai anthropic boto3 playwright selenium puppeteer scrapy octokit googleapiclient huggingface feedparser axios got undici ky superagent fetch]
        in: script
        view: requests
        match: |-
          ^ ?(?:import|from) (?:openai|anthropic|boto3|playwright|selenium|scrapy|googleapiclient|huggingface_hub|feedparser)\b(?! from)
          |(?:\bfrom |\brequire\()["'](?:openai|@anthropic-ai/sdk|@octokit/\w{1,20}|playwright|puppeteer|axios|got|undici|ky|superagent|node-fetch)["']
      - words: [fetch]
        in: js mjs cjs jsx ts mts cts tsx
        view: requests
        match: '(?:(?<![\w.$])(?<!function )|\bwindow\.|\bglobalthis\.)fetch ?\((?!\)|<<this_machine>>)'
      - words: [axios http https xmlhttprequest websocket net sendbeacon lwp curl reqwest httpclient webclient tcpclient tcpsocket]
        in: script
        view: requests
        match: |-
          \baxios(?:\.\w{3,7})?\(|\bhttps?["')]{0,2}\.(?:get|post|request|newrequest\w{0,11})\((?!<<this_machine>>)
          |\bnew (?:xmlhttprequest|websocket|httpclient)\b|\bnet\.(?:connect|createconnection|dial|webclient|sockets\.tcpclient)\b|\bsendbeacon\(|\bnet::http\b|\blwp::|\bhttp::tiny
          |\bcurl_exec\(|\breqwest::|\btcpsocket\.|\b(?:file_get_contents|uri\.open|read_csv|read_json)\(["']https?:
      - words: [&clients curl wget nc ncat socat telnet ssh scp sftp ftp rsync iwr irm webrequest restmethod bitstransfer git gh tcp udp]
        in: shell
        view: requests
        match: |-
          <<command_start>>(?:(?:curl|wget|nc|ncat|socat|telnet|ssh|scp|sftp|ftp|iwr|irm|invoke-webrequest|invoke-restmethod|start-bitstransfer)(?:\.exe)? (?!--version|--help|is |not |=)
          (?!(?:-\w{1,8} ){0,4}<<this_machine>>[^\s;|&]{0,200}+ ?(?:$|[|)>]))\S|rsync [^\n]{0,200}?\w:|git (?:-c \S{1,200} )?(?:clone|fetch|pull|push|ls-remote)\b|gh (?:api|pr|issue|release|repo|run|gist) )|/dev/(?:tcp|udp)/
      - words: [*clients]
        in: script
        view: requests
        match: |-
          [(\[] ?\s{0,3}["'](?:(?:curl|wget|ssh|scp|nc)["'],|git["'], ?\[?["'](?:clone|fetch|pull|push)|gh["'], ?\[?["']\w)
          |(?:\b(?:system|popen|run|call|check_output|check_call|exec|execsync|getoutput)\(\s{0,3}f?["'`]|= ?f?["'`])(?:curl|wget|git clone|gh api) (?=[-"'{$h])
