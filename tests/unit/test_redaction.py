import subprocess
import sys

import pytest

from alaya.redaction import redact, redact_json

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq8Lw3Xv7Tn2" * 3
HEX = "3f2a9c1d" + "8e7b6a5f" * 3
JWT = ".".join(["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiIxIn0", BODY])
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
CARD, SSN = "4111" + "1111" * 3, "536-90" + "-4399"

SECRETS = [
    ("use {} today", "ghp_" + BODY, "credential"),
    ("key:{}.", "sk-ant-api03-" + BODY, "credential"),
    ("id {},", "AKIA" + "IOSFODNN7EXAMPLE", "credential"),
    ("令牌是{}别外传", "glpat-" + BODY, "credential"),
    ("mine is {}", "alaya_" + "0f" * 32, "credential"),
    ("postgres://app:{}@db:5432/prod", "hunter2", "credential"),
    ("redis://:{}@cache", "p@ss/w0rd", "credential"),
    ("curl -H 'Authorization: Bearer {}' x", BODY, "credential"),
    ("Authorization: Basic {}", "dXNlcjpwYXNzMQ==", "credential"),
    ("export DB_PASSWORD={}", "swordfish", "credential"),
    ("mysql -u root -p{} shop", "swordfish", "credential"),
    ("sshpass -p {} ssh -p 2222 host", "swordfish", "credential"),
    ("docker login -u me -p '{}' registry", "sword fish", "credential"),
    ("redis-cli -h cache -a {} ping", "swordfish", "credential"),
    ("PGPASSWORD={} psql", "swordfish", "credential"),
    ('{{"apiKey": "{}"}}', BODY, "credential"),
    ('{{\\"password\\": \\"{}\\"}}', "correct horse", "credential"),
    ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/" + BODY[:18], "credential"),
    ("client_secret: {}\nnext: 1", "abcdefghijklmnop", "credential"),
    ("https://x.test/?token={}&page=2", BODY, "credential"),
    ("The password for the staging db is {}.", "Tr0ub4dor", "credential"),
    ("数据库密码是{}，别说出去", "Abc12345", "credential"),
    ("mysql --password {} -h db", "Tr0ub4dor", "credential"),
    ("output:\\n{}\\nnext", "ghp_" + BODY, "credential"),
    ("?next=x%3D{}", JWT, "jwt"),
    ('os.environ["API_KEY"] = "{}"', BODY, "credential"),
    ('password: str = "{}"', "it's9Secret", "credential"),
    ("**Password:** {}", "Tr0ub4dor", "credential"),
    ("SECRET_KEY_BASE={}", BODY, "credential"),
    ("OPENAI_KEY={}", BODY, "credential"),
    ('"auth": "{}"', BODY, "credential"),
    ("DB_PASSWORD={}", "super_secret_pass", "credential"),
    ("PASSWORD={}", "$Ecr(3t,9;x", "credential"),
    ("User=sa;Password={};Initial Catalog=app", "pässwörd123", "credential"),
    ("CREATE ROLE app WITH PASSWORD '{}';", "swordfish", "credential"),
    ("CREATE USER app IDENTIFIED BY '{}';", "swordfish", "credential"),
    ("curl -u app:{} localhost", "swordfish", "credential"),
    ("<password>{}</password>", "swordfish", "credential"),
    ("cookie {}; path=/", JWT, "jwt"),
    ("before\n{}\nafter", f"{BEGIN}\n{BODY}\n{BODY}\nab==\n{END}", "private_key"),
    ('"key": "{}"', f"{BEGIN}\\n{BODY}\\n{END}", "private_key"),
    ("{}\nand it was cut off", f"{BEGIN}\n{BODY}\n{BODY}", "private_key"),
    ('{{"kty": "EC", "d": "{}"}}', BODY, "private_key"),
    ("use {} today", "xai-" + BODY, "credential"),
    ("db:\n  password: {}\n", "swordfish", "credential"),
    ("- name: DB_PASSWORD\n  value: {}", "swordfish", "credential"),
    ('getenv("DB_PASSWORD", "{}")', "swordfish", "credential"),
    ('smtp.login("mei", "{}")', "swordfish", "credential"),
    ("My password is {}.", "swordfish", "credential"),
    ("The passphrase is {}.", "maple otter coral hawk", "credential"),
    ("{} is the sudo password", "Tr0ub4dor", "credential"),
    ("### Access token\n\n```\n{}\n```", BODY, "credential"),
    ("Cookie: theme=dark; sid={}; a=b", BODY, "credential"),
    ("我把 root 密码改成了 {}", "Tr0ub4dor", "credential"),
    ("INSERT INTO users (name, password) VALUES ('mei', '{}');", "swordfish", "credential"),
    ("| user | password |\n|---|---|\n| mei | {} |", "Tr0ub4dor", "credential"),
    ("password={}", BODY * 20, "credential"),
    ("pay with {}.", CARD, "card"),
    ("pay with {} now", "3782 822463" + " 10005", "card"),
    ("卡号{}，谢谢", "４１１１" + "－１１１１" * 3, "card"),
    ("the CVV is {}.", "837", "cvv"),
    ("安全码：{}", "837", "cvv"),
    ("routing number {}", "0210" + "00021", "routing_number"),
    ("my checking account is {}", "48201937562", "bank_account"),
    ("sort code {}", "20-45-77", "bank_account"),
    ("to {} BIC X", "DE89 3704 0044" + " 0532 0130 00", "iban"),
    ("to {}", "GB82WEST" + "12345698765432", "iban"),
    ("it is {}.", SSN, "ssn"),
    ("userSsn={}", SSN.replace("-", ""), "ssn"),
    ("name,ssn\nMei,{}\n", SSN.replace("-", ""), "ssn"),
    ("it is {}.", "130 692" + " 544", "sin"),
    ("SIN: {}", "046454" + "286", "sin"),
    ("my daughter is {}", "7", "minor_age"),
    ("a {} boy", "12-year-old", "minor_age"),
    ("he turns {} in May", "9", "minor_age"),
    ("my kids are {}.", "four and six", "minor_age"),
    ("Mia ({}) sings", "9", "minor_age"),
    ('{{"child_age": {}}}', "8", "minor_age"),
    ("我儿子今年{}", "8岁", "minor_age"),
    ("MAILER={}", BODY, "credential"),
    ("MAPS_API={}", HEX, "credential"),
    ("PASS={}", "Tr0ub4dor", "credential"),
    ("Das Passwort ist {}", "Tr0ub4dor", "credential"),
    ("密碼：{}", "Tr0ub4dor", "credential"),
    ("NEO4J_AUTH={}", "neo4j/Maple2041", "credential"),
    ('signingKey = []byte("{}")', HEX, "credential"),
    ('db_pass <- "{}"', "swordfish", "credential"),
    ('<meta a:name="API_KEY" a:value="{}"/>', HEX, "credential"),
    ("my PIN was changed to {}", "4821", "credential"),
    ("kind: Secret\ndata:\n  postgres: {}\n", "c3dvcmRmaXNo", "credential"),
    ("https://x.test/reset-password/{}", BODY, "credential"),
    ("https://x.test/bot612345678:{}/send", BODY, "credential"),
    ("pagerduty:\n  routing_key: {}", HEX, "credential"),
    ("curl -u {}: localhost", HEX, "credential"),
    ("ssh-keygen -N '{}'", "swordfish", "credential"),
    ("snmp-server community {} RW", "Tr0ub4dor", "credential"),
    ("my recovery code is {}", "K3VQ9-XTE41", "credential"),
    ("unlock it with {}", "Maple#2041", "credential"),
    ('Maps("{}")  // admin api key', HEX, "credential"),
    ("mei@example.com:{}", "Maple#2041", "credential"),
    ("users:\n  - mei:{}", "Maple#2041", "credential"),
    ("get in as mei / {}", "Maple#2041", "credential"),
    ("Your token:\n\n{}", "ZqLWxvTn" * 4, "credential"),
    ("card_{}.json", CARD, "card"),
    ("my credit card number is {}", CARD[:-1] + "2", "card"),
    ("The CVV printed on the new card is {}", "837", "cvv"),
    ("expires 09/27, code {}", "837", "cvv"),
    ("{} is the routing number", "0210" + "00021", "routing_number"),
    ("Account Number\n{}", "48201937562", "bank_account"),
    ("| Bank | Account |\n|---|---|\n| Ally | {} |", "48201937562", "bank_account"),
    ("IBAN {}", "DE00 3704 0044" + " 0532 0130 00", "iban"),
    ("The SSN on the W-2 is {}", SSN.replace("-", ""), "ssn"),
    ("Mei, {}, Ohio", SSN.replace("-", " "), "ssn"),
    ("w2_{}.pdf", SSN, "ssn"),
    ("{} (SIN)", "046454" + "286", "sin"),
    ("my kids are 19 and {}", "7", "minor_age"),
    ("my girl will turn {} in June", "7", "minor_age"),
    ("At {}, my daughter codes", "7", "minor_age"),
    ("a child of {} was there", "7", "minor_age"),
    ("my son, a curious {}, asked", "7-year-old", "minor_age"),
    ("The applicant is {}", "15 years old", "minor_age"),
    ("Kwame is {}", "11 years old", "minor_age"),
    ("My son was {} last month", "17", "minor_age"),
    ("child,age\nTao,{}\n", "7", "minor_age"),
    ("daughter's dob: {}", "2019-05-02", "minor_age"),
    ("女儿今年{}了", "8", "minor_age"),
]


@pytest.mark.parametrize(("around", "secret", "kind"), SECRETS)
def test_a_secret_is_masked_and_the_text_around_it_kept(around, secret, kind):
    found = set()
    assert redact(around.format(secret), found) == around.format(f"[masked:{kind}]")
    assert found == {kind}


@pytest.mark.parametrize(
    "text",
    [
        "Set GITHUB_TOKEN and DATABASE_PASSWORD before you start.",
        "password=$DB_PASSWORD token=${TOKEN} secret={{ vault.key }} api_key=<your key>",
        'token = os.environ["API_TOKEN"]; password = settings.db_password',
        "def login(password: str, token: Optional[str] = None):",
        "The password is stored in the vault, and the token is refreshed hourly.",
        "connect(host, token=token).close()",
        'input("Password: "); print("ok")',
        "login(password=userPassword); this.token = refreshAccessToken; token: ERC20Token",
        "PWD=/Users/app/project PRIMARY_KEY=id docker://node:18@sha256:0a1b",
        "The token is base64-encoded.",
        "The password is argon2id hashed, and passwords were hashed with bcrypt12.",
        "The secret project codename is Zorblax9000",
        "max_tokens=4096, token: 12",
        "commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b, id 550e8400-e29b-41d4-a716-446655440000",
        "http://localhost:8080/users/@me and git@github.com:acme/api.git",
        "postgres://app:${PASSWORD}@db/prod",
        "sk-learn-style-names-are-only-words and the bearer of bad news",
        "1700000000 1700000000123 1700000000123456 1700000000123456789 1212092628029698048",
        f"0.{CARD} {CARD}.5 order_id={CARD} a{CARD} {CARD[:-1]}2",
        "v1.2.3 10.0.0.1:5432 2024-03-15 000-12-3456 123456789 DE00 3704 0044 0532 0130 00",
        "routing table 123456789, AWS account number 123456789012, account_id=48201937",
        "Fixed the token bug in 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
        "cache key: 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d, session_id=3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d",
        f"integrity sha512-{BODY}== public_key={BODY}",
        "Hash passwords with PBKDF2-HMAC-SHA256 or Argon2id. The password is required.",
        '**Password Storage**: <input type="password" name="password">',
        "API_KEY=your-api-key-here TOKEN=ghp_" + "x" * 36,
        "a 3-year-old codebase, my 5-year-old laptop, and the repo is 2 years old",
        "Django is 15 years old, the Acme is 3 years old, and Backup is 2 days old",
        "my dog is 4 years old, and he is 5 in May",
        "when I was 10; my son is 25; she is 5 minutes away; my brother is twenty-one",
        "the left child is 7, the minor is 3, and max_age=10",
        "The CVV field returns 400. The key is gpt-4o-mini-2024-07-18. Fix login on iPhone15Pro.",
        "the signing key is ed25519:" + "3f2a9c1d" * 8,
        "我8岁的时候，我家猫3岁，女儿28岁",
        "the cache key is user_id, and the retry limit is 3",
        "The card service returned code 402. CVV validation was added in PR 512.",
        "bank_id: 12345678\nThe bank service timestamp is 1700000000",
        f"APP_ID={BODY}\nAPI_COMMIT={HEX}\nrouting_key: {HEX}",
        f'{{"output_tokens": 46, "requestId": "{BODY}"}}',
        "Auth uses Keycloak22, and tokens[pointer+1] is next",
        "--- PASS: TestLogin2FA (0.00s)\nPASS: test_login_flow_2",
        f"https://x.test/token-service/{HEX}",
        "my dogs are 19 and 7, and the user is 3",
    ],
)
def test_ordinary_text_survives(text):
    assert redact(text) == text


def test_a_key_makes_its_value_a_secret():
    payload = {
        "db": {"password": "swordfish", "port": 5432},
        "notes": ["ghp_" + BODY],
        "token": None,
    }
    assert redact_json(payload, set()) == {
        "db": {"password": "[masked:credential]", "port": 5432},
        "notes": ["[masked:credential]"],
        "token": None,
    }


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("ssn", SSN.replace("-", ""), "ssn"),
        ("cvv", 123, "cvv"),
        ("cardNumber", int(CARD), "card"),
        ("routing_number", "0210" + "00021", "routing_number"),
        ("account_number", 48201937, "bank_account"),
        ("child_age", 7, "minor_age"),
    ],
)
def test_a_key_names_a_number(name, value, kind):
    found = set()
    assert redact_json({name: [value], "id": value}, found) == {
        name: [f"[masked:{kind}]"],
        "id": value,
    }
    assert found == {kind}


def test_a_name_beside_a_value_names_it():
    setting = {"name": "DB_PASSWORD", "value": "swordfish"}
    assert redact_json(setting, set()) == setting | {"value": "[masked:credential]"}


def test_the_code_after_a_card_is_masked_with_it():
    assert redact(f"{CARD} 12/27 837") == "[masked:card] 12/27 [masked:cvv]"


def test_importing_compiles_nothing_and_loads_nothing_slow():
    program = (
        "import sys, alaya.redaction as r;"
        "assert not r.scanning.compiled.cache_info().currsize;"
        "assert not {'stdnum', 'pydantic', 'dataclasses', 'alaya.ids'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
