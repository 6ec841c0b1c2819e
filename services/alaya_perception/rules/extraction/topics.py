"""Whether a statement is about the work. "Never give up" has the form of a rule, and is none."""

from typing import Literal

from alaya_perception.rules.extraction import plain
from alaya_perception.rules.extraction.patterns import lazy

# Words that are mostly about software and its making. Plurals are added below.
_WORK = """
abstraction adapter admin aggregate alert algorithm alias allocation allocator analytics android
annotation ansible api app architecture archive array artefact artifact assert assertion asset async
attribute audit auth authentication aws azure backend backfill backlog backoff backup bash batch
benchmark billing binary blob boilerplate boolean bootloader branch broker browser bucket buffer bug
bundle bundler button byte cache caching callback camelcase canary cargo cdn cert certificate
changelog checkout checkpoint checksum chip chrome ci clause cli client cloud cluster code codebase
codegen column command commit committing compile compiler compliance component compose comprehension
config configuration console constant constraint constructor consumer container controller
coverage cpp cpu crash crate credential cron css csv cuda cursor daemon dag
dashboard data database dataclass dataset db debug debugger debugging decimal decorator delta dep
dependency deploy deployed deploying deployment deprecated dev device dialog diff dir directory disk
django dns doc docker dockerfile docstring documentation domain editor embedding emoji emulator
encoding encrypted endpoint engine entity enum env epoch error eslint etl eval exception export
fallback file filename firmware fixture flag flaky float folder fork format formatter formatting
framework frontend function gateway gcp git github gitlab golang gpu gradient gradle graphql grpc
handler hardcode hardcoded hash header heap helm helper hook hotfix html http https icon id
idempotent implementation import indent indentation index indexes inference infra ingest ingestion
inheritance input install instance instrumentation integer integration interface interrupt invoice
ios ip java javascript jenkins jest jira js json jwt kafka kernel keyword kotlin kubernetes
lambda latency layer layout legacy lib library licence license lint linter linting linux locale
localhost lockfile logger logging login loop lowercase macos macro makefile manifest markdown mcu
merge merged merging metadata metric microservice middleware migrate migration mobile mock mocking
modal module mongo monolith monorepo mutex mysql namespace naming nginx nightly node notebook
notification npm null oauth on-call oncall operator orm output package pagination pandas panic param
parameter parse parser partition password patch payload payment permission php pii pip pipeline
pixel plugin pnpm pod poetry pointer port postgres pr prefab prefix prettier prod production prompt
prop proto protobuf protocol provider proxy pytest python qa query queue quota rails react readme
rebase redis refactor regex region register registry render replica replies repo repository resolver
retry reviewer rollback rollout router row ruby runner runtime rust safari sandbox
scheduler schema script sdk secret security selector semicolon sensor sentry serializer server setup
shader shard shell signature simulator slack snapshot snippet socket software spec sprint sql sqlite
squash ssh ssl sso stack staging standup stderr stdout storage stripe struct stylesheet submodule
subnet suffix suite swift sync syntax tab tailwind template tenant tensor terminal terraform test
testing tests thread timeout timestamp timezone tls token toml toolchain tooling traceback
transaction translation ts ttl typescript ui unicode upgrade upload upstream url utc uuid validation
variable vault vector vendor venv vite vm vpc vpn vue waf warehouse warning web webhook webpack
whitespace widget wiki windows workflow workspace wrapper xcode xml yaml yarn
"""
# Words of the work that are just as common outside it.
_SHARED = """
access account agent approval argument board build bullet bus cast chart class clock comment
connection customer default design driver email environment event explanation feature field flash
form host image job join key link load lock log main master memory message method model network
object page path platform plot pool process product program project push quote record release report
request review route sample scene screen search service session site source spelling state step
store stream string style summary system table tag task ticket tool traffic training tree type unit
user version view worker rewrite convention cookie label response
"""
# What friends talk about.
_LIFE = """
absolutely adventure amazing appreciate appreciated art awesome baby beach beautiful bed beer belief
believe birthday blessed boyfriend breakfast brother camping challenges cheer cherish church coffee
comfort community concert congrats congratulations cook cooking courage creativity cute dad dance
dancing daughter dentist dinner doctor dog dream eat emotion encouragement encouraging enjoy excited
exciting faith family fantastic favorite favourite feeling fitness food friend friendship fun garden
girlfriend glad grateful gym happiness happy heal heart hike hiking hobby holiday husband incredible
inspiration inspire inspired inspiring journey joy kid kindness love loved lovely lucky lunch meal
memories mom moments mood mother motivated motivation movie mum music novel painting passion
passionate peace pic pizza positivity precious proud relationship relax rewarding sister smile son
song soul spirit sport stoked supportive sweet tea thankful thrilled travel vacation weather wedding
wife wonderful wow yoga
"""


def _with_plurals(source: str) -> frozenset[str]:
    nouns = source.split()
    endings = (noun[:-1] + "ies" if noun[-1] == "y" else noun + "es" for noun in nouns)
    return frozenset([*nouns, *(noun + "s" for noun in nouns), *endings])


_TECHNICAL = _with_plurals(_WORK) | {"CODE"}
_WORK_WORDS = _TECHNICAL | _with_plurals(_SHARED)
# With these one tells an agent how to behave, with no word about software.
_TO_AN_AGENT = {"stop", "quit", "prefer", "answer", "answers", "reply", "ask", "TERM"}
_LIFE_WORDS = _with_plurals(_LIFE)
_WHOLE = lazy(r"\b(?:project|repo|repository|codebase|review|sessions?|convention|warning)\b|项目")
_REMARK_CHARS, _STORY_CHARS = 100, 160
_ACRONYM = lazy(r"\b[A-Z]{2,5}s?\b")
_WORK_SIGNS = lazy(
    "X|代码|接口|函数|变量|注释|文档|测试|单测|提交|分支|合并|发布|发版|上线|部署|回滚|环境|线上|生产|预发"
    "|配置|日志|数据|库|表|字段|索引|缓存|队列|服务|前端|后端|组件|模块|依赖|版本|脚本|目录|文件|命名"
    "|异常|报错|错误|请求|超时|权限|密钥|密码|用户|订单|金额|支付|项目|任务|模型|迁移|构建|编译|打包|系统"
    "|回复|回答|解释|中文|英文|格式|缩进|参数|类型|端口|网关|集群|镜像|固件|页面|样式|需求|评审|灰度|消息"
    "|仓|机器|机房|网络|域名|证书|流水线|客户端|算法|框架|架构|协议|芯片|板|驱动|埋点|指标|报表|账号|工单"
    "|回调|幂等|事务|线程|进程|鉴权|监控|告警|主键|短信"
)
_LIFE_SIGNS = lazy(
    "吃|喝|睡|咖啡|奶茶|孩子|老婆|老公|妈|爸|朋友|猫|狗|电影|旅游|旅行|健身|跑步|天气|心情|开心|生活|人生"
)


def count(text: str, spelt: str) -> tuple[int, int]:
    """How many different words are about the work, and how many about private life."""
    if not spelt.startswith(" "):
        return len(set(_WORK_SIGNS.findall(spelt))), len(set(_LIFE_SIGNS.findall(spelt)))
    said = set(spelt.split())
    # A product may well be about travel or music, so a technical word settles it.
    life = 0 if said & _TECHNICAL else len(said & _LIFE_WORDS)
    return len(said & _WORK_WORDS) + bool(_ACRONYM.search(text)), life


def is_of_work(text: str) -> bool:
    spelt = plain.spell(text)
    return count(text, spelt)[0] > 0 or not _TO_AN_AGENT.isdisjoint(spelt.split())


def names_a_part(text: str, spelt: str) -> bool:
    """Whether it names something narrower than the project as a whole."""
    return count(text, _WHOLE.sub("", spelt))[0] > 0


def of_turn(sentences: list[str]) -> Literal["work", "unclear", "small talk"]:
    turn = " ".join(sentences)
    if plain.is_chinese(turn):
        return "work"  # Each of its statements is still weighed for its own topic.
    said = set(plain.english(turn).split())
    life, technical = len(said & _LIFE_WORDS), len(said & _TECHNICAL)
    is_chatty = "!" in turn or len(sentences) > 2
    # One warm word in a short remark is no sign: "I love short answers."
    if life > 2 * technical and (is_chatty or life > 1 or len(turn) > _REMARK_CHARS):
        return "small talk"
    if is_chatty and not said & _WORK_WORDS and not said & _TO_AN_AGENT:
        return "small talk"
    if len(turn) > _REMARK_CHARS and not said & _WORK_WORDS:
        return "unclear"
    # One technical word in a chatty turn may be chance: a flag on a pole, a branch of a tree.
    return "unclear" if is_chatty and technical <= life + (len(turn) > _STORY_CHARS) else "work"
