"""Packs' files as `skill://` resources, and the skills extension (SEP-2640) that describes them."""

from __future__ import annotations

import base64
import mimetypes
from hashlib import sha256
from urllib.parse import quote, unquote

from mcp import MCPError, types
from mcp.extensions.skills import types as extension
from mcp.extensions.skills._frontmatter import parse_frontmatter
from skills_manager.hub.routing.mcp.service import Service, Skill
from skills_manager.hub.types import Problem, UsageProblem
from skills_manager.mcp.requests import Context, ask, page, tool_of

_SCHEME, _MAIN = "skill://", "SKILL.md"


class Files:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def list_resources(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        skills = (await ask(lambda: self._service.catalogue(tool_of(context)))).for_the_model().skills
        keys, cursor = page(list(skills), params)
        resources = [_resource(skills[key], name) for key in keys for name in skills[key].file_names]
        return types.ListResourcesResult(resources=resources, next_cursor=cursor)

    async def list_templates(self, _: Context, params: object) -> types.ListResourceTemplatesResult:
        template = types.ResourceTemplate(name="skill-file", uri_template=_SCHEME + "{skill}/{+path}")
        return types.ListResourceTemplatesResult(resource_templates=[template])

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        def read() -> types.TextResourceContents | types.BlobResourceContents:
            skill, name = self._locate(context, params.uri)
            # Looked up among the pack's files and never joined to a path, so `..` leads nowhere.
            if name not in skill.file_names:
                raise _unknown(params.uri)
            data, kind = skill.file(name), _mime_type(name)
            try:
                return types.TextResourceContents(uri=params.uri, mime_type=kind, text=data.decode())
            except UnicodeDecodeError:
                return types.BlobResourceContents(uri=params.uri, mime_type=kind, blob=base64.b64encode(data).decode())

        return types.ReadResourceResult(contents=[await ask(read)])

    async def list_skills(
        self, context: Context, params: extension.ListSkillsRequestParams
    ) -> extension.ListSkillsResult:
        def listing() -> extension.ListSkillsResult:
            skills, entries = self._service.catalogue(tool_of(context)).for_the_model().skills, []
            keys, cursor = page(list(skills), params)
            for key in keys:
                try:
                    entries.append(_entry(skills[key]))
                except Problem as problem:
                    self._service.warn(problem)
            return extension.ListSkillsResult(skills=entries, next_cursor=cursor)

        return await ask(listing)

    async def get_skill(self, context: Context, params: extension.GetSkillRequestParams) -> extension.GetSkillResult:
        return extension.GetSkillResult(
            skill=await ask(lambda: _entry(self._locate(context, params.uri)[0], params.uri))
        )

    async def read_directory(
        self, context: Context, params: extension.ReadResourceDirectoryRequestParams
    ) -> extension.ReadResourceDirectoryResult:
        skill, folder = await ask(lambda: self._locate(context, params.uri))
        prefix, children = folder and folder + "/", {}
        for name in (name for name in skill.file_names if name.startswith(prefix)):
            child, below, _rest = name.removeprefix(prefix).partition("/")
            directory = types.Resource(uri=_uri(skill, prefix + child), name=child, mime_type="inode/directory")
            children[child] = directory if below else _resource(skill, name)
        if not children:
            raise MCPError(types.INVALID_PARAMS, str(_unknown(params.uri)))
        return extension.ReadResourceDirectoryResult(resources=list(children.values()))

    def _locate(self, context: Context, uri: str) -> tuple[Skill, str]:
        key, _, name = uri.removeprefix(_SCHEME).partition("/")
        skill = self._service.catalogue(tool_of(context)).skills.get(key)
        if not skill or not uri.startswith(_SCHEME):
            raise _unknown(uri)
        return skill, unquote(name)


def _unknown(uri: str) -> Problem:
    return UsageProblem(f"There is no resource {uri[:200]}.")


def _uri(skill: Skill, name: str) -> str:
    return f"{_SCHEME}{skill.info.id}/{quote(name)}"


def _mime_type(name: str) -> str | None:
    return "text/markdown" if name.lower().endswith(".md") else mimetypes.guess_type(name)[0]


def _resource(skill: Skill, name: str) -> types.Resource:
    label, description = (skill.info.id, skill.info.summary) if name == _MAIN else (f"{skill.info.id}/{name}", None)
    return types.Resource(uri=_uri(skill, name), name=label, description=description, mime_type=_mime_type(name))


def _entry(skill: Skill, asked_for: str = "") -> extension.Skill:
    if asked_for not in ("", _uri(skill, _MAIN)):
        raise _unknown(asked_for)
    try:
        resources = []
        for name in skill.file_names:
            data = skill.file(name)
            digest = f"sha256:{sha256(data).hexdigest()}"
            resources.append(extension.SkillResource(uri=_uri(skill, name), digest=digest, size=len(data)))
        # Clients refuse a skill whose entry differs from their own reading of its file, so their parser makes it.
        frontmatter = parse_frontmatter(skill.file(_MAIN))
        return extension.Skill(uri=_uri(skill, _MAIN), frontmatter=frontmatter, resources=resources)
    except ValueError as error:
        raise Problem(f"The skills extension can't carry this pack: {error}", path=skill.path) from None
