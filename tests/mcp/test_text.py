"""Finding commands, filling in arguments and judging scripts. Nothing here is run."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_manager.execution import argument_passing, destructive, template
from skills_manager.execution.arguments import Arguments
from skills_manager.hub.types import Problem

PLACES = {"CLAUDE_SKILL_DIR": "/skills/a b", "CLAUDE_PROJECT_DIR": "/srv/app"}


def bind(script, args, powershell=False):
    return argument_passing.bind(script, Arguments(args, script, PLACES), powershell=powershell)


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("!`a` and !`b`, but not x!`c` or `!`d`", ["a", "b"]),
        ("- item\n  ```!bash\n  a\n    b\n  ```\n", ["a\n  b"]),
        ("```bash\na\n```\n```!python\nb\n```\n", []),
        ("````md\n```!\na\n```\n````\n", []),
        ("```!\nnever closed\n", []),
        ("```!\necho !`a`\n```", ["echo !`a`"]),
    ],
)
def test_commands_are_found(text, commands):
    assert template.commands(text) == commands


@pytest.mark.parametrize(
    ("text", "args", "filled"),
    [
        ("$0 $1 $2", "a 'b c'", "a b c $2"),
        ("$0.99 $1,000 $10 $2M $5.", "a b c d e f g h i j k", "$0.99 $1,000 $10 $2M $5."),
        ("$2, $3, $4.", "a b c d e", "c, d, e."),
        ("$ARGUMENTS[5] $ARGUMENTS[9]", "a b c d e f", "f $ARGUMENTS[9]"),
        ("\\$0 \\$ARGUMENTS $HOME $ARGUMENTS_X", "a", "$0 $ARGUMENTS $HOME $ARGUMENTS_X"),
        ("$0|$1", "it's C:\\dir", "it's|C:\\dir"),
        ("$issue/$branch/$ARGUMENTS的", "7", "7//7的"),
    ],
)
def test_arguments_fill_prose(text, args, filled):
    assert Arguments(args, text, PLACES, ["issue", "branch"]).fill(text) == filled


@pytest.mark.parametrize(
    "script",
    [
        "sudo -u me $0",
        "if true; then ./bin/$0.sh; fi",
        "$(echo $0) x",
        "x=$0; $x",
        'x=$0; bash -c "echo $x"',
        "bash $0",
        "sh <<END\necho $0\nEND",
        'python3 -c "print($0)"',
        "python3 - <<END\nprint($0)\nEND",
        'sed "s/a/$0/" file',
        "ssh host ls $0",
        'uv run python -W ignore -c "print($0)"',
        'find . -exec sh -c "echo $0" +',
        "echo $0 | python3 -",
        'x=${ARGUMENTS}; node -e "f($x)"',
    ],
)
def test_a_script_that_would_run_an_argument_is_refused(script):
    with pytest.raises(Problem, match="argument"):
        bind(script, "'a b'")


@pytest.mark.parametrize(
    "script",
    [
        "python3 ${CLAUDE_SKILL_DIR}/run.py -c $0",
        "bash ${CLAUDE_SKILL_DIR}/run.sh $ARGUMENTS",
        "${CLAUDE_SKILL_DIR}/run $0",
        "awk -v x=$0 '{print $0, x}' file",
        "NAME=$0 make",
        "[[ $0 == a || $0 == b ]]",
        "python3 --version; echo $0",
    ],
)
def test_an_argument_travels_in_the_environment(script):
    bound = bind(script, "'a b'")
    assert (
        "a b" not in bound.script
        and [bound.variables[key] for key in bound.variables if key in bound.script][-1] == "a b"
    )


def test_powershell_reads_the_environment_its_own_way():
    assert bind('Get-Item $0 "in $0"', "x", True).script == 'Get-Item "${env:SKM_VALUE_3}" "in ${env:SKM_VALUE_4}"'
    with pytest.raises(Problem, match="argument"):
        bind("& $0", "x", True)


@pytest.mark.parametrize(
    "script",
    [
        *("rm -r -f /*", "sudo /bin/rm -fR -- '/'", "rm --recursive ~", 'rm -rf "$HOME"/', "cd / && rm -rf *"),
        *("rm -rf ../..", "r\\m -rf //usr/", "echo $(reboot)", "bash -lc 'mkfs -t ext4 x'", "systemctl poweroff"),
        *("cat x >/dev/sda", "env A=1 timeout 5 dd of=/dev/nvme0n1", ":(){ :|:& };:", "Remove-Item -Recurse C:/"),
    ],
)
def test_destructive_scripts_are_refused(script):
    with pytest.raises(Problem, match="destructive"):
        destructive.check(script, {}, "/srv/app")


@pytest.mark.parametrize(
    ("script", "programs"),
    [
        ("rm -rf build /tmp/x/*", ["rm"]),
        ("echo 'rm -rf /' reboot # ; shutdown", ["echo"]),
        ("git log --grep shutdown 2>/dev/null | head", ["git", "head"]),
        ("dd if=/dev/zero of=file; command -v mkfs", ["dd", "command"]),
        ("cat <<END\nreboot\nEND\nls", ["cat", "ls"]),
    ],
)
def test_a_mention_is_no_destruction(script, programs):
    destructive.check(script, {}, "/srv/app")
    assert [call.program for call in destructive.Script(script).calls] == programs


@given(st.lists(st.sampled_from([*"'\"`\\()<>|&;#\n {}", "$(", "<<", "$0", "$ARGUMENTS", "sh -c ", "x"]), max_size=25))
def test_no_script_takes_in_an_argument_or_breaks_the_checks(pieces):
    with contextlib.suppress(Problem):
        bound = bind("".join(pieces), "SENTINEL")
        assert "SENTINEL" not in bound.script
        destructive.check(bound.script, bound.variables, "/srv/app")
