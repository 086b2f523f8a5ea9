"""Writes the two word lists that ranking ships with.

python packaging/word_lists.py CEDICT_FILE FOLDER_OF_SKILLS

CEDICT_FILE is CC-CEDICT as MDBG publishes it. The folder holds some hundred published skills and rules, as Markdown.
"""

import gzip
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from skills_manager.routing import words

LISTS = Path(__file__).parents[1] / "resources/skills_manager/resources/words"
EVERYDAY_SHARE = 0.025
_ENTRY = re.compile(r"\S+ (?P<word>\S{2,5}) \[(?P<reading>.*?)\] /(?P<senses>.*)/")
_REMARKS = re.compile(
    r"\(.*?\)|\[.*?\]|(?:CL:|variant of|see also|see |abbr\. for)[^/]*|\b(?:sb|sth|lit|fig|esp|one's)\b"
)
# What programmers mean by these, which a general dictionary lacks or lists last.
PROGRAMMING = """
构建 build, 仓库 repository, 提交 commit, 分支 branch, 合并 merge,
变基 rebase, 拉取 pull, 推送 push, 发布 release publish, 接口 api interface,
前端 frontend, 后端 backend, 依赖 dependency, 迁移 migrate migration, 重构 refactor,
调试 debug, 日志 log, 异常 exception, 报错 error, 崩溃 crash,
性能 performance, 内存 memory, 泄漏 leak, 并发 concurrency, 线程 thread,
异步 async, 缓存 cache, 队列 queue, 容器 container, 镜像 image,
集群 cluster, 流水线 pipeline, 脚本 script, 插件 plugin, 组件 component,
框架 framework, 模板 template, 样式 style css, 布局 layout, 响应式 responsive,
路由 route router, 请求 request, 鉴权 authentication authorization, 认证 authentication, 登录 login,
注册 signup register, 权限 permission, 漏洞 vulnerability, 注入 injection, 加密 encrypt,
密钥 key secret, 令牌 token, 查询 query, 索引 index, 字段 field column,
事务 transaction, 单元测试 unit test, 用例 test case, 覆盖率 coverage, 回归 regression,
基准 benchmark, 评审 review, 审查 review, 文档 documentation document, 注释 comment,
规范 convention specification, 需求 requirement, 架构 architecture, 配置 configuration, 环境 environment,
监控 monitoring, 告警 alert, 排查 troubleshoot diagnose, 回滚 rollback, 升级 upgrade,
编译 compile build, 打包 package bundle, 运行时 runtime, 命令行 cli, 爬虫 scraper crawler,
抓取 scrape, 提示词 prompt, 智能体 agent, 大模型 llm, 微调 fine tune,
向量 vector, 表格 spreadsheet table, 幻灯片 slides, 图表 chart diagram, 表单 form,
弹窗 popup modal, 页面 page, 落地页 landing page, 文案 copy copywriting, 转化率 conversion,
留存 retention, 埋点 tracking analytics, 无障碍 accessibility, 国际化 internationalization, 邮件 email,
工作流 workflow, 代码 code, 数据库 database, 服务器 server,
周报 weekly report, 日报 daily report
"""


def chinese(cedict):
    senses = defaultdict(list)
    for word, *meanings in map(str.split, PROGRAMMING.split(",")):
        senses[word] += meanings
    with gzip.open(cedict, "rt", encoding="utf-8") as file:
        for entry in filter(None, map(_ENTRY.match, file)):
            most = 1 if entry["reading"][0].isupper() else 4  # of names, only such as Google
            for sense in re.split("[/;]", _REMARKS.sub("", entry["senses"])):
                found = [word for word in words.terms(sense) if word.isascii()]
                if found and len(sense.split()) <= most and all(map(words.unspaced, entry["word"])):
                    senses[entry["word"]] += found
    lines = (f"{word} {' '.join(list(dict.fromkeys(found))[:8])}\n" for word, found in senses.items())
    return b"".join(sorted(line.encode() for line in lines))


def everyday(folder):
    texts = [path.read_text("utf-8", "replace") for path in Path(folder).rglob("*.md*") if path.is_file()]
    counts = Counter(word for text in texts for word in set(words.terms(text)) if word.isascii() and word.isalpha())
    return "".join(f"{word}\n" for word in sorted(counts) if counts[word] >= EVERYDAY_SHARE * len(texts)).encode()


if __name__ == "__main__":
    LISTS.mkdir(exist_ok=True)
    (LISTS / "chinese.txt").write_bytes(chinese(sys.argv[1]))
    (LISTS / "everyday.txt").write_bytes(everyday(sys.argv[2]))
