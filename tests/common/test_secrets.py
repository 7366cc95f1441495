"""Masking. Every secret here is made up, and tokens are put together so that no scanner takes them for real."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqthink_common.secrets import MASK, mask

RANDOM = "q7Zt4Lw9Xb2Nc8Vd5Kf1"
HEX = "9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c"
GITHUB = "ghp_" + "FAKE" * 9
JWT = "eyJ" + "hbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2lnbmF0dXJl"

PLACES = [
    *[("My token is {}.", secret) for secret in (GITHUB, RANDOM)],
    *[("use {} for it", prefix + RANDOM * 2) for prefix in ("sk-", "sk-ant-api03-", "xoxb-", "hf_", "AIza", "glpat-")],
    ("id {} is old", "AKIA" + "FAKE" * 4),
    ("got ({})", JWT),
    ("\x1b[32m{}\x1b[0m", GITHUB),
    ('"first\\n{}\\n"', GITHUB),
    ("İİ the password is {}, thanks", "hunter2"),
    ("the password for the admin user is `{}`", "Tr0ub4dor&3"),
    ("log in with password {} please", "made-up-41"),
    ("my API key is {}", "0123456789abcdef0123456789abcdef"),
    ('the password is "{}"', "swordfish"),
    ("its passphrase is {}.", "correct-horse-battery"),
    ("PASS={} ENV=test make", "hunter2"),
    ("ENCRYPTION_KEY={} make", "made-up-41"),
    ("API_KEY={}", "12345678"),
    *[("use {} for it", prefix + "a" * 24) for prefix in ("sk-", "npm_")],
    ("PGPASSWORD={} pytest -q", "horse"),
    ("export DB_PASS='{}'; make", "two words"),
    ("STRIPE_KEY={}\r\nDEBUG=1", RANDOM),
    ("SECRET_KEY_BASE={}", "insecure"),
    ("AWS_SECRET_ACCESS_KEY={}", "wJal/K7MD+bPxRfiCY"),
    ("aws_secret_access_key = {}", "wJal3/K7MD+bPx4RfiCY"),
    ("//registry.example/:_authToken={}", RANDOM),
    ("psql postgres://app:{}@db:5432/shop", "p@ss"),
    ("redis://:{}@cache", "horse"),
    ("git clone https://{}@git.example/a.git", RANDOM),
    ("https://x.example/?a=1&access_token={}&b=2", RANDOM),
    ("https://x.example/?password={}&b=2", "swordfish"),
    ("https://hooks.slack.com/services/{}", "T000/B000/" + RANDOM),
    ("Server=db;User Id=sa;Password={};Encrypt=true", "hunter2"),
    ('curl -H "Authorization: Bearer {}" localhost', "abcdefgh"),
    ('{{"Authorization": "Basic {}"}}', "dXNlcjpwYXNz"),
    ("curl -H 'X-Api-Key: {}' localhost", RANDOM),
    ("Cookie: sid={}\nAccept: */*", "abcdef; theme=dark"),
    ("curl -s -u admin:{} localhost", "horse"),
    ("mysql -u root -p{} shop", "horse"),
    ("sshpass -p '{}' ssh box", "two words"),
    ("docker login -u me -p {} localhost", "horse"),
    ("redis-cli -a {} ping", "horse"),
    ("tool --password {} --verbose", "swordfish"),
    ("tool --api-key={} --verbose", "abcdef"),
    ("kubectl create secret generic db --from-literal=password={} -n x", "hunter2"),
    ("CREATE USER app WITH PASSWORD '{}';", "horse"),
    ('{{"user": "a", "password": "{}", "n": 1}}', 'two \\" words'),
    ('"{{\\"clientSecret\\": \\"{}\\"}}"', RANDOM),
    ("db:\n  password: {}\n  port: 5432", "swordfish"),
    ("  POSTGRES_PASSWORD: {} # local", "hunter2"),
    ('os.environ["API_KEY"] = "{}"', "abcd1234"),
    ('const apiKey: string = "{}";', RANDOM),
    ("<password>{}</password>", "horse"),
    ("machine x.example login me password {}", "hunter2"),
    # Only the nearness of a word such as "token" tells.
    ("Here is the token:\n\n{}\n", RANDOM),
    ("I rotated the key, the new one is {}", RANDOM),
    ("{} is my API key", RANDOM),
    ("gh secret set DEPLOY_KEY --body {}", RANDOM),
    ("| API_KEY | {} |", RANDOM),
    ("token: >-\n  {}\n", RANDOM),
    ('"the new tokens are\\n{}"', RANDOM),
    ("Unseal Key 1: \x1b[1;32m{}\x1b[0m", RANDOM),
    # A name and its value stand side by side.
    ("- name: DB_PASSWORD\n  value: {}", "hunter2"),
    ('{{"name": "API_TOKEN", "value": "{}"}}', HEX),
    ('<add key="ApiKey" value="{}" />', HEX),
    ("define('DB_PASSWORD', '{}');", "hunter2"),
    ('user.setPassword("{}")', "hunter2"),
    ('process.env.JWT_SECRET || "{}"', HEX),
    ('const API_KEY =\n  "{}";', HEX),
    ('api_key = SecretStr("{}")', HEX),
    ("API_KEY      {}", HEX),
    ("API_KEY ?= {}", HEX),
    ("\x1b[1mAPI_KEY\x1b[0m={}", HEX),
    # What looks like a hash or a name is a secret under these names.
    *[(name + ": {}", HEX) for name in ("secret_key_base", "encryption_key", "signingKey", "APP_KEY")],
    ("https://x.example/?key={}&b=2", HEX),
    ("aws_secret_access_key = {}", "wJalrXUtnFEMIxKdMDENGbPxRfiCYz"),
    ("user: admin, pass: {}", "hunter2"),
    ("Uid=sa;Pwd={};", "hunter2"),
    ("password for root: {}", "hunter2"),
    ("the password is {}", "12345678"),
    ("the creds are admin:{}.", "hunter2"),
    ("DB_PASSWORD: {} # local", "swordfish"),
    ("password={} host=db", "swordfish"),
    ("password: {}\n", "a(b)9$x!Q"),
    ("postgres://app:{}@db/shop", "pa/ss1"),
    *[(place, "mysecretpassword") for place in ("POSTGRES_PASSWORD: {}\n", '{{"password": "{}"}}')],
    ("password: {}\n", "Swordfish!"),
    ("the password is {}, thanks", "made_up41.x"),
    ("(DB_PASSWORD={})", "s3cr3t_pw"),
    ("ALERT_WEBHOOK={}", "https://x.example/hook/1a2b3c"),
    ("root:{}@tcp(db:3306)/shop", "horse"),
    ('get(url, auth=("admin", "{}"))', "horse"),
    ("https://x.example/bot{}/getMe", "123456789:AA" + RANDOM * 2),
    ('curl -b "sid={}" localhost', HEX),
    ("sqlcmd -U sa -P {} -Q x", "horse"),
    ("htpasswd -bc users ann {}", "horse"),
    ("keytool -list -storepass {}", "changeit"),
    ("echo {} | sudo -S ls", "horse"),
    ("echo '{}' | docker login -u me --password-stdin", "horse"),
]

HARMLESS = [
    "--- PASS: TestLogin (0.01s)\n--- PASS: TestOAuth2Sha256V4Signing/case_1 (0.00s)\nPASS\nok  \tapp\t0.1s",
    "PASS src/token.test.ts\nPASS: test_x86_64_v2_sha256\n# pass 12\n12 passed in 0.31s",
    "tests/test_auth.py::test_password PASSED [ 50%]\ntest_token (auth.Tests.test_token) ... ok",
    "test_reset_password: FAILED\n--- FAIL: TestPassword (0.00s)\ncheck_password: passed",
    "src/password.py:12: error: no\nauth/token.go:120:14: undefined: x\ntoken.ts:10:5",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b\ncache key: 3f786850e387550fdab836ed7e6dc881",
    "def login(user: str, password: str, token: Token | None = None) -> None:",
    "password = form.cleaned_data['password1']\ntoken = get_token(request)\nself.password = password",
    "connect(password=password, api_key=settings.API_KEY, token=token2)",
    'token = "name"\nkey = "user_profile"\nlabels = {"password": "Your password"}',
    "if password == other1234 or token != expected: pass",
    "MAX_TOKENS=4096 TOKENIZERS_PARALLELISM=false PASSWORD_FILE=/run/secrets/db PWD=/home/a1b2c3d4e5f6g7",
    'API_KEY=$API_KEY TOKEN="${TOKEN}" PASSWORD=$(cat pw) SECRET= run',
    "token: ${{ secrets.GITHUB_TOKEN }}\npassword: <your password>\npostgres://u:${PASSWORD}@db",
    "The password is required, and the token is invalid. Use --password to set it, or --password-stdin.",
    "PASS=12 FAIL=0 PWD=/Users/x1/a1b2c3d4e5f6g7 SORT_KEY=name class=sk-button-with-a-long-label",
    "mkdir -p out && docker run -p 8080:80 app && mysql -p shop",
    "http://localhost:3000/@vite/client git@git.example:a/b.git",
    "from hub import hf_hub_download_with_retries; task-scheduler-with-a-long-name-2 npm_config_cache",
    'if text.startswith("-----BEGIN PRIVATE KEY-----"): return parse(text)',
    '{"password": "Mot de passe", "reset_password": "重置密码", "api_token": "Notion-salaisuusmerkkiä"}',
    'get(url, HTTP_X_API_KEY=api_key)\ncreate(password=argon2_hash, a=1)\nUser{Password: &password, Name: "x"}',
    'totpSecret = secret.base32;\nlogin(password: String!)\nprint("JWT_SECRET=" + value + "!")',
    'fields = ["password1", "password2", "token", "expires_at"]\nfill("#password", "")',
    "Password changed! See [the refresh token flow](#flow), and update password ([d2793ca](a.html))",
    "a single-pass GB18030 decoder; proxy_pass http://localhost:8080/; a library identified by 'name'",
    "RESET_PASSWORD_MINUTES=10 PublicKeyToken=b03f5f7f11d50a3a password_hash: " + HEX,
    "token := md5.Sum([]byte(user.Password + salt))\ntoken := &model.Application{}",
    "return res.json({ user, token }).status(200);",
    "implementation 'io.jsonwebtoken:jjwt-api:0.11.2'",
    f"example.org/token v1.1.0/go.mod h1:{RANDOM * 2}=",
    f'"js-tokens": ["js-tokens@4.0.0", "sha512-{RANDOM * 4}=="]',
    f"invalid token (request id {RANDOM})\nkey fingerprint is SHA256:{RANDOM * 2}\nmy public key: {RANDOM * 2}",
    f"Refresh the token in {HEX}\n--- PASS: TestParse/{RANDOM}",
    "token:\n  description: The v2 token\npassword:\n  type: string\nAPI_KEY=\nS3_BUCKET2=files",
    "https://${{ secrets.USER }}:${{ secrets.TOKEN }}@git.example/a.git http://localhost:3000/users/ann@x.example",
]

KEY_LINES = ["MIIEvQIBADANBgkq" + RANDOM * 2 + "+/Ab1234", "/x" + RANDOM * 3 + "Zz", "Qm9keQ=="]
KEY = ["-----BEGIN RSA PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"]


@pytest.mark.parametrize(("place", "secret"), PLACES)
def test_a_secret_is_masked_and_nothing_else(place, secret):
    assert mask(place.format(secret)) == place.format(MASK)
    assert mask(place.format(MASK)) == place.format(MASK)


@pytest.mark.parametrize("text", HARMLESS)
def test_code_hashes_and_test_output_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "write",
    [
        "\n".join,
        "\r\n".join,
        lambda lines: " ".join(lines[:-2]),
        lambda lines: json.dumps({"pem": "\n".join(lines)}),
        lambda lines: "\n".join(f"+    {line}" for line in lines),
        lambda lines: "\n".join(f"-{line}" for line in lines),
        lambda lines: "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines)),
        lambda lines: "\n".join(lines[:3]),
        lambda lines: "\n".join(lines[2:]),
        lambda lines: "\n".join([lines[0], "Proc-Type: 4,ENCRYPTED", "", *lines[1:]]),
    ],
)
def test_the_whole_body_of_a_key_is_masked(write):
    assert mask(write(KEY) + "\ndone") == write([KEY[0], MASK, MASK, MASK, KEY[-1]]) + "\ndone"


PIECES = ["password", "TOKEN", "--secret", "=", ": ", " ", "\n", '"', "'", "\\", "@", "://", "a:", "]", " is ", "x1"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *KEY, GITHUB, RANDOM, JWT, MASK]), max_size=12).map("".join))
def test_masking_keeps_the_lines_and_is_done_in_one_go(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert masked.count("\n") == text.count("\n")
