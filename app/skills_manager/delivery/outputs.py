"""Everything that one scope should hold."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial

from skills_manager import resources
from skills_manager.adapters.formats import agents_md, skill_md
from skills_manager.adapters.formats.protocol import Rule
from skills_manager.adapters.headers import Draft
from skills_manager.adapters.pack import Pack
from skills_manager.base.language import tr
from skills_manager.base.paths import join, posix, shown
from skills_manager.base.problem import Problem
from skills_manager.base.revision import revision
from skills_manager.base.tokens import listing_tokens
from skills_manager.delivery import budget, identity, read_list
from skills_manager.delivery.budget import Fitted, Level, Meter, Piece
from skills_manager.delivery.built_ins import ignore_blocks
from skills_manager.delivery.layout import Layout, Place
from skills_manager.delivery.rule_levels import ladder
from skills_manager.delivery.rule_text import Rendered, Renderer
from skills_manager.library.catalog import Catalog, Stored
from skills_manager.selection.competition import Rivalry
from skills_manager.selection.scope import Chosen, Scope
from skills_manager.settings.files import ProjectFile
from skills_manager.sync.plan import Wanted
from skills_manager.sync.records import Kind

# Committed files can't depend on anyone's core packs, so listed packs leave this share of the budget free for them.
PERSONAL_SHARE = 0.2
POINTER = "also.read"
FINDER = "find-more-skills"


def skill_draft(pack: Pack) -> Draft:
    companions = ((file.path, file.text_digest) for file in pack.files)
    return Draft.of(skill_md.render(Rule(pack, "skill")), pack.id, pack.version, companions)


class _Once:
    """Renders a pack's `SKILL.md` when first asked, for all its roots."""

    __slots__ = ("draft", "stored")

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.draft: Draft | None = None

    def __call__(self) -> Draft:
        self.draft = self.draft or skill_draft(self.stored.pack)
        return self.draft


class Delivery:
    def __init__(self, scope: Scope, renderer: Renderer, frozen: set[str], beside: Delivery | None = None) -> None:
        """With `beside`, this is for the tools that one person adds to that delivery."""
        self.scope, self.renderer, self._beside = scope, renderer, beside
        self.layout = Layout(scope)
        self.meter = Meter(self.layout, scope.budget)
        self.wanted: list[Wanted] = []
        self.fitted: dict[str, Fitted] = {}
        self.roots: dict[str, list[str]] = {}
        """Where each pack's skill folder goes."""
        self.problems: list[Problem] = []
        self.unrendered: set[str] = set()
        self.personal: set[str] = set()
        """The paths that are one person's, and not to be committed."""
        self._rivalry = scope.rivalry
        self._count_frozen(frozen)
        if beside:
            self._deliver(scope.available | self._finder(), scope.budget, is_personal=True)
            return
        self._deliver_committed()
        committed = len(self.wanted)
        self._deliver(scope.inherited, scope.budget, is_personal=True)
        self._deliver_to_personal_tools(frozen)
        self.personal = {wanted.path for wanted in self.wanted[committed:]}
        if self.personal and (exclude := ignore_blocks.exclude_block(scope.root, list(self.personal))):
            self.wanted.append(exclude)
        self._check_limits()

    def _deliver_to_personal_tools(self, frozen: set[str]) -> None:
        """They get a layout of their own, or they would change which places the committed files go to."""
        named = (self.scope.personal and self.scope.personal.tools) or ()
        if tools := tuple(tool for tool in named if tool not in self.scope.tools):
            theirs = replace(self.scope)
            theirs.named_tools = tools
            taken = {wanted.path for wanted in self.wanted}
            added = Delivery(theirs, self.renderer, frozen, self).wanted
            self.wanted += [wanted for wanted in added if wanted.path not in taken]

    def _deliver_committed(self) -> None:
        scope = self.scope
        pointers = self._pointers()
        self.meter.add(pointers)
        shares = not scope.is_user and any(self._needs_personal_rules(tool) for tool in scope.tools)
        self._rivalry = Rivalry(chosen.stored.info for chosen in scope.chosen.values())
        listed_limit = int(scope.budget * (1 - PERSONAL_SHARE)) if shares else scope.budget
        self._deliver(scope.chosen | self._finder(), listed_limit, is_personal=False)
        self._add_pointers(pointers)
        self._name_rule_files()
        self._rivalry = scope.rivalry
        if isinstance(scope.file, ProjectFile) and scope.file.gitignore:
            own_files = [wanted.path for wanted in self.wanted if wanted.kind != "block"]
            self.wanted += filter(None, [ignore_blocks.ignore_block(".gitignore", "generated.files", own_files)])

    def _finder(self) -> dict[str, Chosen]:
        """The one entry that stands for all routed packs."""
        if FINDER in self.scope.packs or all(chosen.load != "routed" for chosen in self.scope.chosen.values()):
            return {}
        return {FINDER: Chosen(Catalog(posix(resources.BUILT_IN), "", "").packs[FINDER], "listed", "routed")}

    def listing(self) -> dict[str, int]:
        """The tokens of the list that each tool builds from the skill folders that we deliver here."""
        tokens, around_a_name = {}, listing_tokens("a-name", "(file: r1/a-name/SKILL.md)")
        for tool in self.scope.tools:
            loading, read, total = self.scope.toolbox.tools[tool].loading, set(self.layout.skill_roots[tool]), 0
            for key, roots in self.roots.items():
                copies = len(read.intersection(roots))
                each = around_a_name if loading.names_only else self.fitted[key].chosen.stored.info.listing
                total += each * (copies if loading.same_name in ("", "both") else min(copies, 1))
            tokens[tool] = total
        return tokens

    def _needs_personal_rules(self, tool: str) -> bool:
        places = self.scope.toolbox.tools[tool]
        return not places.user.rules and any("{id}" in rule.path for rule in places.project.rules)

    def _tools(self, chosen: Chosen, *, is_personal: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The tools that need this pack's folder here, and those that need its rule."""
        scope = self.scope
        tools = tuple(filter(chosen.is_for, scope.tools)) if chosen.stored.info.tools else scope.tools
        if chosen.stored.info.generate:  # it differs in each scope, and is too small to need a folder
            return (), tools
        if not is_personal:
            return tools, tools
        assert scope.user
        always = chosen.load == "always"
        if chosen.reason not in ("core", "user"):
            key, beside = chosen.stored.info.id, self._beside
            roots = {self.layout.same(root) for root in beside.roots.get(key, ())} if beside else set()
            pieces = beside.fitted[key].pieces if beside and key in beside.fitted else ()
            texts = {self.layout.same(piece.place.path) for piece in pieces if piece.form == "text"}
            unreached = tuple(tool for tool in tools if roots.isdisjoint(self.layout.skill_roots[tool]))
            return unreached, tuple(tool for tool in tools if always and texts.isdisjoint(self.layout.reads(tool)))
        at_home = {tool: scope.toolbox.places(tool, user=True) for tool in tools if tool in scope.user.tools}
        tools = tools if chosen.reason == "core" else tuple(at_home)
        folder = tuple(tool for tool in tools if tool not in at_home or not at_home[tool].skills)
        return folder, tuple(tool for tool in tools if always and (tool not in at_home or not at_home[tool].rules))

    def _deliver(self, packs: dict[str, Chosen], listed_limit: int, *, is_personal: bool) -> None:
        ladders = []
        # Packs of one kind go to the same places, which are worked out once.
        kinds: dict[tuple[object, ...], tuple[list[str], list[Level], Level]] = {}
        readers: dict[str, tuple[str, ...]] = {}
        for key, chosen in sorted(packs.items()):
            if chosen.load == "routed":
                continue
            stored, info = chosen.stored, chosen.stored.info
            kind = (
                info.tools,
                chosen.load,
                chosen.reason if is_personal else "",
                key if self._beside else "",
                bool(info.globs),
                bool(info.constraints),
                info.generate,
            )
            if kind not in kinds:
                with_folder, with_rule = self._tools(chosen, is_personal=is_personal)
                kinds[kind] = self.layout.roots_for(with_folder), *ladder(self.layout, chosen, with_rule, is_personal)
            self.roots[key], levels, floor = kinds[kind]
            draft, recipe = _Once(stored), f"{info.digest}{revision()}{info.privacy}"
            for root in self.roots[key]:
                if root not in readers:
                    readers[root] = tuple(tool for tool in self.scope.tools if root in self.layout.skill_roots[tool])
                item = Wanted("folder", f"{root}/{key}", key, info.version, info.digest, readers[root], recipe, draft)
                item.companions, item.companion, item.private = info.files, stored.companion, info.private
                self.wanted.append(item)
            ladders.append((chosen, levels, floor))
        for fitted in budget.fit(self.meter, ladders, self._render, listed_limit):
            info = fitted.chosen.stored.info
            self.fitted[info.id] = fitted
            for piece in fitted.pieces:
                self._want(piece, info.id, info.version, info.digest, private=info.private)

    def skill_path(self, pack: str, place: Place) -> str:
        """From the project's folder; or from `~`, for a folder at user level."""
        roots = self.roots[pack]
        if not roots and self.scope.user and pack in self.scope.user.chosen:
            home = Layout(self.scope.user)
            roots = home.roots_for(tuple(filter(self.scope.user.chosen[pack].is_for, self.scope.user.tools)))
        read = [root for tool in place.readers[:1] for root in self.layout.skill_roots[tool] if root in roots]
        root = (read or roots or [".agents/skills"])[0]
        return f"{shown(root) if os.path.isabs(root) else root}/{pack}/SKILL.md"

    def _render(self, chosen: Chosen, level: Level) -> list[Piece]:
        pack = chosen.stored.info.id
        pieces = []
        for place, form in level.forms:
            try:
                facts = identity.facts(self.scope, place.readers) if chosen.stored.info.generate else ""
                beaten = self._rivalry.beaten.get(pack, ())
                files = self.renderer.rule(chosen, form, place, self.skill_path(pack, place), beaten, facts)
                pieces.append(Piece(place, form, files))
            except Problem as problem:  # a plug-in failed, or the pack is being saved
                self.problems += [] if pack in self.unrendered else [problem]
                self.unrendered.add(pack)
        return pieces

    def _name_rule_files(self) -> None:
        written = {wanted.path for wanted in self.wanted}
        for tool, rules in self.layout.rules.items():
            for rule in rules:
                is_written = rule.named_in and rule.path in written
                if is_written and read_list.listed(self.layout.users_text(rule.named_in)) is None:
                    draft = Draft.of(read_list.block(read_list.BLOCK, rule.path), read_list.BLOCK, "1")
                    self.wanted.append(
                        Wanted("block", rule.named_in, draft.pack, "1", draft.hash, (tool,), "", partial(_same, draft))
                    )

    def _want(self, piece: Piece, pack: str, version: str, source: str, *, private: bool = False) -> None:
        place = piece.place
        kind: Kind = "block" if place.format.SHARED else "file"
        for number, file in enumerate(piece.files, 1):
            path = place.path.replace("{id}", pack if number == 1 else f"{pack}.{number}")
            draft = partial(_same, file.draft)
            recipe = file.draft.hash + " private" * private
            self.wanted.append(Wanted(kind, path, pack, version, source, place.readers, recipe, draft, private=private))

    def _rule_places(self) -> list[Place]:
        return list(dict.fromkeys(self.layout.place(rule) for rules in self.layout.rules.values() for rule in rules))

    def _pointers(self) -> list[Piece]:
        pieces = []
        for place in self._rule_places():
            hidden = self.layout.hidden_by(place.path) if place.format.SHARED else {}
            lines = [
                f"In {' or '.join(tools)}, also read and follow `{shown(path)}`.\n" for path, tools in hidden.items()
            ]
            if lines:
                pieces.append(Piece(place, "command", (self.renderer.note(POINTER, "".join(lines), agents_md.block),)))
        return pieces

    def _add_pointers(self, pointers: list[Piece]) -> None:
        """A file that we create may hide one of the user's from some tool. A line in it keeps theirs reachable."""
        written = {wanted.path for wanted in self.wanted}
        for piece in pointers:
            if piece.place.path in written:
                self._want(piece, POINTER, "1", piece.files[0].draft.hash)
            else:
                self.meter.add([piece], -1)

    def _count_frozen(self, frozen: set[str]) -> None:
        """The last good output of a pack that can't be read stays, so it still costs."""
        for place in self._rule_places() if frozen else ():
            if place.format.SHARED:
                file = self.layout.shared_file(place.path)
                texts = [block.text for block in (file.blocks if file else ()) if block.id in frozen]
            else:
                texts = [self.layout.text(place.path.replace("{id}", pack)) or "" for pack in frozen]
            self.meter.add([Piece(place, "text", tuple(Rendered.measure(text) for text in texts if text))])

    def _check_limits(self) -> None:
        floors = [piece for fitted in self.fitted.values() if fitted.level == "constraints" for piece in fitted.pieces]
        over = {tool: self.meter.tokens[tool] for piece in floors for tool in piece.place.payers}
        over = {tool: tokens for tool, tokens in over.items() if tokens > self.scope.budget}
        if over:
            counts = ", ".join(f"{tool} {tokens:,}" for tool, tokens in over.items())
            message = tr(
                "The constraints alone don't fit the budget of {budget:,} tokens ({counts}).",
                budget=self.scope.budget,
                counts=counts,
            )
            fix = tr("They were written all the same. Shorten them, switch a pack off, or raise `max_inject_tokens`.")
            self.problems.append(Problem(message, path=self.scope.file.path, fix=fix))
        for path in dict.fromkeys(piece.place.path for piece in floors if not self.meter.within_size(piece)):
            message = tr("With the constraints of always-loaded packs, this is longer than the tool reads.")
            fix = tr("Shorten the file or the constraints.")
            self.problems.append(Problem(message, path=join(self.scope.root, path), fix=fix))


def _same(draft: Draft) -> Draft:
    return draft
