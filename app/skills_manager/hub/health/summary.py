"""The overview that `skm health` and the Health page open with."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from skills_manager.base import progress
from skills_manager.base.language import tr
from skills_manager.health import cost, since_last_overview
from skills_manager.health.inventory import Skill
from skills_manager.health.since_last_overview import OverviewRecord, SeenSkill, first_few
from skills_manager.hub.health import security_report, starting_cost
from skills_manager.hub.health.advice import CROWDED, Advice, advise
from skills_manager.hub.health.rows import SkillRow, never_used_share, period_of, row_of
from skills_manager.hub.health.starting_cost import StartingCost
from skills_manager.hub.health.survey import Survey, surveyed
from skills_manager.loading import budgets
from skills_manager.security.findings import SEVERITIES


class ToolBar(NamedTuple):
    """The figures for one tool's bar in the chart."""

    tool: str
    name: str
    skills: int
    """The number of skills in its listing, doubles included."""
    tokens: int
    """The listing's tokens in each conversation, before the tool drops anything to meet its limit."""
    rules: int
    used: int
    limit: int
    """0 if no limit is known."""
    unit: str
    cut: tuple[str, ...]
    """The skills whose descriptions are cut or dropped."""
    subagents: int
    """This and the next two repeat `start`."""
    servers: int
    not_measured: tuple[str, ...]
    start: StartingCost

    @property
    def total(self) -> int:
        """The tokens that each conversation starts with."""
        return self.start.tokens


class Overview(NamedTuple):
    rows: list[SkillRow]
    """The most expensive first."""
    tools: list[ToolBar]
    tokens: int
    """The tokens that each conversation starts with, for the tool that pays most."""
    never_used_share: float | None
    """Among the skills whose use would show in a log, the share that has none."""
    period: tuple[str, str] | None
    findings: dict[str, int]
    """The number of security findings of each severity."""
    changes: list[str]
    notes: list[str]
    advice: list[Advice]
    optional_advice: list[Advice]
    """Advice in which nothing is ticked, since the use of its skills can't be seen."""


def overview(scope_id: str, *, remember: bool = True) -> Overview:
    """Builds the overview. With `remember`, the next one reports its changes against this one."""
    with surveyed(scope_id) as survey:
        skills = progress.track(survey.inventory.skills.values(), tr("Checking skills"))
        pairs = [(skill, row_of(survey, skill)) for skill in skills]
        pairs.sort(key=lambda pair: (-pair[1].listing, pair[1].name))
        rows, bars = [row for _, row in pairs], _bars(survey)
        tokens = max((bar.total for bar in bars), default=0)
        found = Counter(finding.severity for finding in security_report.in_scope(survey).findings)
        record = OverviewRecord(
            tokens, {skill.key: SeenSkill(row.name, _digest(survey, skill), row.risk) for skill, row in pairs}
        )
        advice = advise(survey, pairs)
        return Overview(
            rows,
            bars,
            tokens,
            never_used_share(row.uses for row in rows),
            period_of(survey),
            {severity: found[severity] for severity in SEVERITIES},
            since_last_overview.changes_since_last(survey.paths.state, scope_id, record, remember=remember),
            [*_tool_notes(survey, bars), *_plugin_notes(rows), *usage_notes(survey), *_pack_notes(survey)],
            [one for one in advice if one.names],
            [one for one in advice if not one.names],
        )


def _digest(survey: Survey, skill: Skill) -> str:
    stored = survey.scope.packs.get(skill.pack)
    copies = "".join(sorted({survey.cache.info(folder).digest for folder in skill.folders}))
    return copies or (stored.info.digest if stored else "")


def _bars(survey: Survey) -> list[ToolBar]:
    bars = []
    for start in starting_cost.of_survey(survey):
        things, listing = survey.inventory.loaded_by(start.tool), budgets.listing(survey.loader, start.tool)
        bars.append(
            ToolBar(
                start.tool,
                start.name,
                sum(bool(loaded.line) for loaded in things),
                *cost.split(survey.loader, things),
                listing.used,
                listing.limit,
                listing.unit,
                tuple(cut.name for cut in listing.cut),
                start.parts.subagents,
                start.parts.servers,
                start.not_measured,
                start,
            )
        )
    return bars


def _tool_notes(survey: Survey, bars: list[ToolBar]) -> Iterator[str]:
    crowded = [tr("{tool} lists {n:,} skills", tool=bar.name, n=bar.skills) for bar in bars if bar.skills > CROWDED]
    if crowded:
        yield tr("{tools}. Past about {n}, a model picks among them less well.", tools=first_few(crowded, 3), n=CROWDED)
    if servers := sorted({name for bar in bars for name in bar.not_measured}):
        yield tr("MCP servers not measured, and so not counted: {names}.", names=first_few(servers))
    for budget in survey.budgets:
        if not budget.hurts:
            continue
        note = budget.excess()
        if lost := budget.dropped_tokens:
            note += " " + tr("It leaves out about {tokens:,} tokens, of {n:,} skills.", tokens=lost, n=len(budget.cut))
        yield note


def _plugin_notes(rows: list[SkillRow]) -> Iterator[str]:
    plugins = defaultdict(list)
    for row in rows:
        if row.layer == "plugin":
            plugins[row.name.partition(":")[0]].append(row)
    switch = " " + tr("Switch a plugin off in Claude Code itself, with `/plugin`.")
    if risky := [name for name, own in plugins.items() if any(row.risk == "critical" for row in own)]:
        yield tr("Plugins with a critical finding: {names}.", names=first_few(risky)) + switch
    if unused := [name for name, own in plugins.items() if all(row.uses == 0 for row in own)]:
        tokens = sum(row.listing for name in unused for row in plugins[name])
        note = tr(
            "Plugins whose skills went unused, at {tokens:,} tokens a conversation: {names}.",
            tokens=tokens,
            names=first_few(unused),
        )
        yield note + switch


def usage_notes(survey: Survey) -> Iterator[str]:
    """Says where use is unknown, because logs are missing or can't be read."""
    periods, tools = survey.usage.periods, survey.scope.toolbox.tools
    yield from (problem.in_app() for problem in survey.problems)
    loading = filter(survey.inventory.loaded_by, survey.tools)
    if not periods and survey.inventory.skills:
        yield tr("No logs of Claude Code, Codex, the prompt hook or MCP were found, so use is unknown.")
    elif unseen := [tools[tool].name for tool in loading if tool not in periods]:
        yield tr("No logs show what is used in {tools}: a skill may be in use there.", tools=first_few(unseen))


def _pack_notes(survey: Survey) -> Iterator[str]:
    if held := list(survey.scope.held):
        yield tr("Waiting for your OK: {names}.", names=first_few(held))
    if absent := [key for key in survey.scope.available if f"pack/{key}" not in survey.inventory.skills]:
        yield tr("Switched on, but in no tool yet: {names}.", names=first_few(absent))
