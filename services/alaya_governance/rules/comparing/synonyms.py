"""Words that say the same, in English and Chinese.

A line is one meaning, named by its first word. A hyphen joins the words of a phrase. A word is
found by its stem, unless it ends in `!`.
"""

# They carry little of what a statement is about, and paraphrases swap them freely.
LIGHT = """
use using utilize go-with stick-with stick-to reach-for rely-on adopt 用 使用 采用 改用 选用 走
prefer choose chose chosen pick favor favour opt-for settle-on decide standardize 优先 选择 选 决定
go went goes come came get got put place live sit belong reside located 放 放在 放到 位于 存放
store save keep kept persist hold held stay remain 存 存储 保存 存放在 存在 存到 保持
run ran execute invoke happen occur perform trigger kick-off 跑 运行 执行 触发 进行 做
write wrote written 写 编写 书写 写成 撰写
make made create add build-up produce 创建 新建 加 添加 加上 新增
have has had carry include contain come-with 有 带 带上 包含 包括 附带 附
handle manage deal-with do-by 处理 管理 管
set configure define specify declare 设置 设为 设成 配置为 定义 指定
follow conform adhere comply obey according 遵循 遵守 按照 按 符合 依照
give gave given provide offer serve expose 提供 给
take took taken last 花
call name named 叫 称为 命名 叫做
thing stuff one ones way kind sort item entry part 东西 方式 形式
code source codebase source-code 代码 源码
file 文件
directory dir folder 目录 文件夹
repo repository! project monorepo 项目 仓库 工程
system platform tool tooling library lib framework 系统 工具 框架 库 平台
value number amount-of count 值 数量 次数 个数
work function-properly 工作
team folks people person 团队 组
new 新 新的
direct straight 直接
standard convention style rule policy practice guideline 规范 风格 约定 规则
able enough sufficient 够 足够 即可 就行
time 时间 时长
data 数据
long length 长度
size 大小
app application 应用 程序
"""

SAME = """
deploy deployment ship roll-out rollout go-live go-out 部署 上线
release publish 发布 发版
rollback roll-back revert 回滚
test spec! specs! suite test-suite 测试 用例 测试用例
lint linter 静态检查 代码检查
format formatter reformat 格式化 格式
typecheck type-check type-checker type-checking 类型检查
annotation type-hint type-annotation annotate typed! 类型注解 类型标注 类型提示
commit check-in checked-in version-control source-control 提交 入库
push 推送 推 推到
pull-request pr prs merge-request mr mrs 合并请求
merge land 合并 合入 合到 合
branch 分支
main! 主干 主分支
approve approval sign-off signoff signed-off lgtm thumbs-up 批准 审批 同意
review reviewer code-review 评审 审查 审核
message msg 消息 信息
comment 注释
docstring doc-comment 文档字符串
documentation docs doc document 文档
changelog change-log release-note 更新日志 变更日志
dependency dep deps package 依赖 包 依赖包
install 安装 装
upgrade bump 升级
update 更新
pin lock freeze frozen 锁定 固定 锁 锁死
lockfile lock-file 锁文件
version ver 版本 版本号
config configuration setting conf 配置
environment env 环境
env-var environment-variable env-variable 环境变量
variable var 变量
secret credential creds 密钥 凭证 凭据
password passwd pwd 密码
token 令牌
auth authentication authenticate 认证 鉴权
login log-in sign-in signin logged-in 登录
logout log-out sign-out logged-out 登出
permission privilege 权限
session 会话
encrypt encryption 加密
hash 哈希 散列
sign signature 签名
mask redact scrub 脱敏 打码
pii personal-data personal-information 个人信息
database db dbs 数据库
table 表 数据表
column field property attribute 字段 列 属性
row record 记录
key 键
primary-key pk pks 主键
foreign-key fk fks 外键
id ids identifier 编号
index indices 索引
query 查询
transaction txn 事务
migration migrate 迁移
backup back-up backed-up 备份
replica read-replica follower 从节点 从库 副本 只读库
cache 缓存
queue broker 队列 消息队列
job task 任务 作业
background async asynchronous 异步
sync synchronous 同步
schedule cron scheduler 定时 调度
event 事件
service svc microservice 服务 微服务
server 服务器 服务端
host hostname machine box 主机 机器
client 客户端
api apis 接口
endpoint route 端点 路由
request req 请求
response respond reply return 响应 返回 返回值
header 请求头
body payload 请求体
parameter param argument arg 参数
error err exception 错误 异常 报错
throw threw thrown raise 抛 抛出
catch caught swallow 捕获 吞
fail failure break broke broken crash blow-up 失败 挂 崩溃 挂掉
pass green succeed success 通过 成功
flaky flake intermittent sporadic fails-intermittently fails-randomly unreliable 不稳定 偶发 偶尔
retry retried re-try attempt try-again 重试
timeout time-out timed-out give-up deadline 超时 超时时间
expire expiry expiration ttl lifetime valid-for time-to-live good-for 过期 有效期 失效
retain retention 保留 保留期
rate-limit throttle ratelimit 限流
port 端口 端口号
listen bind bound 监听
url uri link address 地址 链接
path 路径
log logger logging 日志
print println 打印
level 级别 等级
metric 指标
monitor 监控
alert alarm 告警 报警
trace tracing 链路追踪
notify notification 通知
email e-mail mail 邮件 邮箱
sms text-message 短信
send sent emit dispatch deliver 发送 发
upload 上传
download 下载
import 导入 引入 引用
export 导出
delete remove wipe erase purge destroy nuke clear clean-up prune 删除 删 删掉 清空 清理 清除 清掉
edit modify change touch alter mutate tweak amend hand-edit 修改 改 改动 编辑 变更 动
generate regenerate autogenerate auto-generate codegen gen 生成 自动生成
manual by-hand hand! 手动 手工 手写
automatic auto automate 自动
build built compile rebuild 构建 编译 打包
restart reboot bounce 重启
start begin launch boot startup start-up 启动 开始
finish end complete 结束 完成
validate validation verify check 校验 验证 检查
own owner ownership maintain maintainer responsible in-charge belong-to 负责 维护 负责人 归
user 用户
customer 客户
admin administrator 管理员
tenant 租户
account 账号 账户
order 订单
payment pay 支付 付款
refund 退款
invoice 发票
billing 计费 账单
money monetary amount price 金额 价格 钱
currency 货币 币种
product 商品 产品
inventory stock 库存
report 报表 报告
search 搜索 检索
image picture photo img 图片 镜像
container 容器
cluster 集群
region 区域 地域
bucket 存储桶
timestamp datetime times! 时间戳
date 日期
timezone time-zone zone tz 时区
display show shown render 显示 展示 渲染
text copy! string wording 文案 文本 字符串
ui user-facing user-interface 界面
translate translation i18n localize localise localization 翻译 国际化 多语言
language lang 语言
component 组件
page 页面 页
paginate pagination paging 分页
color colour 颜色
css stylesheet styling 样式
button 按钮
state 状态
function func fn method 函数 方法
class 类
constant const 常量
module 模块
script 脚本
command cmd 命令
indent indentation 缩进
line 行
quote quotation 引号
semicolon semi 分号
mock 模拟 打桩
coverage 覆盖率
parallel concurrent concurrency simultaneous 并行 并发
serial sequential one-at-a-time 串行
idempotent idempotency 幂等
connection conn connect 连接
pool 连接池
thread 线程
memory ram 内存
disk 磁盘
network internet 网络
ci pipeline continuous-integration 流水线
flag feature-flag toggle feature-toggle 开关 功能开关
feature 功能 特性
ticket issue 工单
bug defect 缺陷
fix 修复 修
hotfix hot-fix 热修复
on-call oncall 值班
meeting 会议
standup stand-up 站会
sprint iteration 迭代
default 默认
prefix start-with begin-with 前缀 开头
suffix end-with 后缀 结尾
support 支持 兼容
access reach talk-to hit 访问 调用
rotate rotation 轮换
batch bulk chunk 批量 批
slow 慢
fast quick 快
short brief concise terse succinct 简短 简洁
large big huge 大
small tiny 小
answer 回答 回复
explain explanation 解释
ask confirm check-with 确认 询问
emoji emojis 表情
title subject-line summary-line 标题
tag label 标签
sort ordered 排序
compress compression 压缩
encode encoding charset 编码
unique 唯一
null nil 空值
gateway 网关
proxy 代理
certificate cert 证书
domain 域名
template 模板
handler controller 控制器
layer 层
business 业务
logic 逻辑
performance perf 性能
security 安全
unit-of 单位
phone phone-number 手机号
captcha verification-code otp 验证码
canary 灰度 金丝雀
force-push 强推
protobuf proto
kubernetes k8s kube
infrastructure infra 基础设施
accessibility a11y 无障碍
mfa 2fa two-factor multi-factor
third-party vendor 第三方
different 不同
distinguish 区分
case 大小写
partial 部分
other 其他 别的
alias 别名
category 类别
separate dedicated 单独 分别 独立
"""

# Related enough that a paraphrase may trade one for another, though they are not the same.
AKIN = """
deploy release push
test ci check validate
lint format
approve review
commit git push merge track
config env-var environment variable flag
secret password token key
auth login session
database table query sql schema row
column key name
job worker background queue schedule
service server backend api
api endpoint response request url
error fail throw bug
expire timeout retain delete
expire rotate
log print
alert notify page monitor
email notify message
edit manual update
generate automatic build
user customer client account
timestamp date timezone
text ui message display
documentation docstring comment readme
dependency install
host url domain server
memory cache
max rate-limit threshold
slow minute
access import connection
mock network
mock stub fake
main master trunk
short small
"""
