"""Every report and its types. Code that has to start quickly imports only the module that it needs instead."""

from skills_manager.health.cost import LayerCost, SkillCost, ToolCost
from skills_manager.health.hooks import HookFinding
from skills_manager.health.profile import Profile
from skills_manager.hub.health.advice import Advice
from skills_manager.hub.health.comparisons import Overlap, hooks, overlap, profile
from skills_manager.hub.health.cost_and_usage import PER_DAY, Cost, SkillUse, Usage, budget, cost, usage
from skills_manager.hub.health.rows import SkillRow, pack_facts
from skills_manager.hub.health.security_report import Security, SkillFinding, security
from skills_manager.hub.health.starting_cost import StartingCost, starting_costs
from skills_manager.hub.health.summary import Overview, ToolBar, overview
from skills_manager.loading.budgets import LISTING, Budget, Cut
from skills_manager.security.findings import SEVERITIES

__all__ = [
    "LISTING",
    "PER_DAY", "SEVERITIES", "Advice", "Budget", "Cost", "Cut", "HookFinding", "LayerCost", "Overlap", "Overview",
    "Profile", "Security", "SkillCost", "SkillFinding", "SkillRow", "SkillUse", "StartingCost", "ToolBar", "ToolCost",
    "Usage", "budget", "cost", "hooks", "overlap", "overview", "pack_facts", "profile", "security", "starting_costs",
    "usage",
]  # fmt: skip
