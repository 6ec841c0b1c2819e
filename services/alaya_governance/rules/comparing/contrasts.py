"""Words that exclude each other, in the notation of `synonyms`. A `/` joins a word's synonyms."""

# A line holds the choices for one job: two of them for the same thing are a conflict.
RIVALS = """
npm pnpm yarn bun
pip uv poetry pipenv conda pdm hatch pip-tools
maven/mvn gradle bazel sbt cmake meson
webpack vite rollup esbuild parcel turbopack rspack
black! ruff yapf autopep8 flake8 pylint isort
prettier biome eslint dprint oxlint
mypy pyright pyre
pytest unittest nose
jest vitest mocha jasmine ava karma
playwright cypress selenium puppeteer
postgres/postgresql/pg/psql mysql mariadb sqlite mongodb/mongo dynamodb/dynamo oracle cassandra \
cockroachdb tidb clickhouse redis memcached bigquery snowflake!/雪花算法/雪花 redshift
kafka rabbitmq/rabbit sqs nats pulsar rocketmq pubsub kinesis celery sidekiq rq dramatiq bullmq
elasticsearch opensearch solr meilisearch algolia typesense
aws gcp/google-cloud azure heroku vercel netlify cloudflare fly.io hetzner 阿里云 腾讯云
s3 gcs minio oss r2
terraform pulumi cloudformation cdk ansible helm kustomize
jenkins github-actions/gha gitlab-ci circleci buildkite travis argocd
github gitlab bitbucket gitea
jira linear asana trello notion confluence
slack discord teams! 钉钉 飞书 企业微信
datadog prometheus grafana sentry splunk honeycomb new-relic rollbar
pagerduty opsgenie
stripe paypal adyen braintree
sendgrid mailgun postmark ses
auth0 okta keycloak cognito
nginx apache caddy traefik envoy haproxy
docker podman
alpine distroless slim
python/py go!/golang rust java kotlin typescript/ts javascript/js ruby php scala swift c++ c# \
elixir bash node/nodejs/node.js deno objective-c dart
react vue angular svelte solid! jquery
redux zustand mobx pinia vuex jotai recoil
django flask fastapi express nestjs rails spring fastify koa gin
sqlalchemy prisma drizzle typeorm sequelize hibernate/jpa mybatis gorm knex
axios fetch! requests! httpx aiohttp
moment/moment.js dayjs/day.js date-fns luxon
tailwind css-modules styled-components sass/scss emotion bootstrap
zod yup joi
pandas polars
pytorch/torch tensorflow jax
rest!/restful graphql grpc soap trpc
websocket sse/server-sent-events polling/poll/轮询
http https
json xml yaml/yml toml csv parquet avro ini msgpack
markdown rst/restructuredtext asciidoc
png jpeg/jpg webp avif svg gif
gzip zstd brotli
utf-8/utf8 gbk latin-1 utf-16 ascii
lf crlf
bcrypt argon2/argon2id scrypt pbkdf2 md5 sha1 sha256/sha-256 plaintext/plain-text/明文
rs256 hs256 es256 rsa ed25519
jwt/jwts opaque cookie localstorage/local-storage
uuid/uuids/guid ulid auto-increment/autoincrement/auto-incrementing/bigserial/自增
integer/int/整数/整型 float/floating-point/浮点/浮点数 decimal/bigdecimal
cent/minor-unit/分 dollar/usd/美元 euro/eur yuan/cny/rmb/元/人民币 gbp
camelcase/camel-case/驼峰/小驼峰 snake_case/snake-case/underscore/下划线/蛇形 \
kebab-case/hyphen/dash/中划线/短横线 pascalcase/pascal-case/大驼峰
uppercase/upper-case/all-caps/大写 lowercase/lower-case/小写 title-case sentence-case
tab/制表符 space/空格
single/单 double/双 multiple/several/多个
singular/单数 plural/复数
squash rebase/变基 merge-commit fast-forward
semver/semantic-versioning/semantic-version/语义化版本 calver/calendar-versioning
cursor/keyset/游标 offset
utc/gmt local-time/local-zone/local-timezone/local-time-zone/本地时间/本地时区 北京时间 pst est cet
iso/iso-8601/iso8601 epoch/unix
english/英文/英语 chinese/mandarin/中文/汉语 german french spanish japanese/日文
british/uk american/us!
mit apache-2.0 gpl agpl bsd proprietary
monday/mon/周一/星期一 tuesday/tue/周二/星期二 wednesday/周三/星期三 thursday/thu/周四/星期四 \
friday/fri/周五/星期五 saturday/周六/星期六 sunday/周日/星期日/周天 weekend/周末 weekday/工作日
january february march april june july august september october november december
morning/上午/早上 afternoon/下午 evening/night/overnight/晚上/夜里
red/红色 blue/蓝色 yellow/黄色 orange purple grey/gray white
dark/深色/暗色 light/浅色
imperative/祈使句 past-tense/过去式
soft/软/逻辑删除 hard/硬/物理/物理删除 permanent/forever/indefinitely/永久
optimistic/乐观 pessimistic/悲观
absolute/绝对 relative/相对
ascending/asc/升序/oldest-first descending/desc/降序/倒序/newest-first
exponential/指数 fixed!
eager lazy/懒加载
mutable/可变 immutable/不可变
stateful/有状态 stateless/无状态
blue-green/蓝绿 rolling!/滚动
"""

# Each says where or to what a statement applies: two of one line are about two things.
SETTINGS = """
production!/prod/生产/线上/正式环境 staging!/预发/预发布 dev/development/开发 \
local/localhost/laptop/本地/本机 qa/uat/test-environment/test-env/测试环境 sandbox/沙箱 preview ci
frontend/front-end/前端 backend/back-end/后端 mobile/移动端 web/website/网页 desktop/桌面 cli 小程序
ios/iphone android/安卓
macos/mac/osx linux windows! ubuntu debian
chrome firefox safari
unit/单元/单测 integration/集成 e2e/end-to-end/端到端 smoke/冒烟 load-test/压测
read/读/读取 writes!/写入
inbound/incoming/ingress outbound/outgoing/egress
input/输入 output/输出
upload download
free/免费 paid/付费 pro enterprise/企业版 premium trial
major minor patch
eu/europe/european asia/apac china/国内 overseas/海外
audit/审计 debug/调试
legacy/old/existing/旧/老
"""

# The two ends of one choice. In a subject they name two things, and elsewhere they clash.
OPPOSITES = """
public/公开/公共/公有 private/私有
internal/内部/内网 external/外部/外网/对外
background sync
parallel serial
manual automatic
fast slow
large small
short verbose/detailed/详细
first/最先 final
top/顶部 bottom/底部
left/左 right/右
strict/严格 loose/lenient/宽松
same/shared/share/相同/同一个/共用/共享 separate
inside/within-the outside/之外
increase/增加 decrease/reduce/减少
open/开放 closed/close
sensitive/敏感 insensitive
safe unsafe/dangerous
accept/接受 reject/refuse/拒绝
pass fail
server client
primary/leader/主库/主节点 replica
named! default
"""

# Two wordings that together choose a side, each with the meaning it leaves once that is taken.
DENIALS = """
not never no none! cannot nobody no-one nothing neither nor avoid forbid forbidden prohibit ban \
banned disallow disable turn-off turned-off switch-off switched-off off! false! no-longer \
off-limits skip omit exclude deprecated! unsupported no-go stay-away steer-clear refrain \
get-rid-of ditch blocked! blocks! out-of-the keep-out frowned discourage unused abandon retired! \
不 别 没 没有 勿 无 禁止 严禁 禁用 不要 不能 不得 不准 不许 不允许 不可以 不可 不再 不会 不是 \
避免 杜绝 关闭 关掉 停用 弃用 废弃 跳过 去掉 放弃 取消 不应 不应该 不该 并非 绝不 从不 关了 迁走
"""
# These deny a duty, where those above deny the deed.
WAIVERS = """
optional unnecessary no-need not-need not-require not-necessary not-mandatory not-have-to \
not-bother 可选 无需 不需要 不必 不强制 不要求 非必填
"""
DUTIES = """
must require requirement need mandatory have-to has-to compulsory obligatory enforce make-sure \
ensure 必须 务必 一定 需要 需 要求 得 强制 必填 须
"""
LEAVES = """
may can allow permit fine ok okay feel-free welcome acceptable enable turn-on turned-on true! \
可以 允许 可 能 开启 启用 打开 没问题 随便
"""
LIMITS = """
max maximum at-most up-to no-more-than not-more-than not-exceed never-exceed limit cap ceiling \
less-than fewer-than no-longer-than not-longer-than no-larger-than no-bigger-than or-less or-fewer \
top-out below upper-limit within 最多 最大 上限 不超过 不能超过 不得超过 不要超过 别超过 以内 最长 \
限制 至多 以下 最高
min minimum at-least no-less-than no-fewer-than or-more and-up or-later or-newer or-higher \
or-above and-above and-later and-newer floor not-drop-below not-fall-below \
至少 最少 最小 下限 不少于 不低于 不能低于 不得低于 以上 最低 最短 起
"""
FILLERS = """
a an the please pls plz just also btw fyi always do does did done we our ours us you your i me \
my it its they them their this that these those there here all every each any anything \
everything everyone everybody anyone anybody anywhere everywhere some something should shall \
will would could now currently still really very actually ever anymore again s t ll re ve d m so \
too as well and or than which who what where how why yes yeah lol thanks guys hey note remember \
etc instead already simply basically generally usually normally roughly about approximately \
around exactly both either up out down back such like eg e.g i.e per let sure want supposed \
meant 的 了 请 都 要 吧 啊 呢 哦 嘛 呀 哈 一律 统一 全部 所有 均 就 也 还 我们 咱们 我 你 大家 \
这个 那个 这 那 一下 应该 应 会 把 被 将 和 与 及 或 或者 并 且 个 来 去 上 下 里 中 内 里面 \
目前 现在 已经 已 记得 每次 每个 每 任何 一个 全 都是 总是 始终 着 过 地 之 其 所 尽量 默认是 \
一般 才 以
"""
