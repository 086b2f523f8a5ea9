import ast
import json
import re

import yaml

from skills_manager import resources
from skills_manager.settings import sources
from world import REPOSITORY

CATALOG = json.loads((resources.TRANSLATIONS / "zh_CN.json").read_bytes())


def marked():
    return {
        argument.value
        for folder in ("app", "adapters")
        for file in (REPOSITORY / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "tr_count", "later")
        for argument in node.args
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
    }


def in_data_files():
    rules = yaml.safe_load((REPOSITORY / "resources/skills_manager/resources/scan_rules.yaml").read_bytes())["rules"]
    tools = yaml.safe_load((REPOSITORY / "adapters/skills_manager/adapters/tools.yaml").read_bytes())
    reloads = {tool.get("loading", {}).get("reload") for tool in tools.values()} - {None}
    reloads |= {tool.get("loading", {}).get("own_folders_only") for tool in tools.values()} - {None}
    reloads |= {tool.get("user", {}).get("hooks", {}).get("advice") for tool in tools.values()} - {None}
    topics = {topic for topic, _ in sources.well_known().values()}
    return {rule[key] for rule in rules.values() for key in ("why", "severity")} | reloads | topics


def test_every_text_has_its_chinese_and_none_is_left_over():
    layers = {"library", "user", "project", "plugin"}
    assert marked() | in_data_files() | layers == CATALOG.keys()


def test_no_text_of_the_app_sends_the_user_to_a_terminal():
    """Advice that names a command, an option or a variable is a `Remedy`."""
    for_a_terminal = re.compile(r"\bskm [a-z]|`--[a-z]|\bVISUAL\b")
    assert {text for text in marked() | in_data_files() if for_a_terminal.search(text)} == set()


def test_the_chinese_has_the_same_placeholders():
    for english, chinese in CATALOG.items():
        assert set(re.findall(r"{[^{}]*}", english)) == set(re.findall(r"{[^{}]*}", chinese)), english
