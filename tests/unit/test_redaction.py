import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya.redaction import redact, redact_json

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq8Lw3Xv7Tn2" * 3
JWT = ".".join(["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiIxIn0", BODY])
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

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
        "max_tokens=4096, token: 12",
        "commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b, id 550e8400-e29b-41d4-a716-446655440000",
        "http://localhost:8080/users/@me and git@github.com:acme/api.git",
        "postgres://app:${PASSWORD}@db/prod",
        "sk-learn-style-names-are-only-words and the bearer of bad news",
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


@given(
    st.lists(st.sampled_from([around.format(secret) for around, secret, _ in SECRETS]), max_size=6)
)
def test_redacting_twice_changes_nothing(pieces):
    once = redact("\n".join(pieces))
    assert redact(once) == once
    assert BODY not in once
