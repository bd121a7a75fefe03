"""Where credentials and endpoints come from, and that no secret comes back out."""

import json
import sys

import pytest
from stores.mock_store import Reply, refusal
from stores.runs import COLUMNS, as_parquet, figures_of, make_rows, options

ROWS = make_rows(100)
SIGNATURE = "signature-of-a-link"


@pytest.fixture(scope="module")
def url(minio):
    url = f"s3://{minio.bucket()}/rows.parquet"
    minio.put(url, as_parquet(ROWS))
    return url


def test_options_are_enough_in_any_letter_case(url, minio, bare):
    assert bare.figures(url, *options(**minio.options)) == figures_of(ROWS)
    shouted = {f"AWS_{key.upper()}": value for key, value in minio.options.items()}
    assert bare.figures(url, *options(**shouted)) == figures_of(ROWS)


def test_an_option_wins_over_a_variable(url, minio, mock, on_mock):
    elsewhere = on_mock.given(AWS_SESSION_TOKEN=None, AWS_ENDPOINT_URL_S3=mock.endpoint)
    assert elsewhere.figures(url, *options(**minio.options)) == figures_of(ROWS)
    assert not mock.requests


def test_keys_in_options_do_not_take_the_token_of_other_keys(url, minio, on_mock):
    assert on_mock.figures(url, *options(**minio.options)) == figures_of(ROWS)


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ("secret_acess_key=hunter2", "secret_acess_key"),
        ("max_retries=hunter2", "max_retries"),
        ("hunter2", "KEY=VALUE"),
    ],
)
def test_a_bad_option_is_refused_without_its_value(option, named, mock, on_mock):
    message = on_mock.error("s3://b/rows", "--storage-option", option)
    assert named in message and "hunter2" not in message
    assert not mock.requests


def test_a_wrong_secret_is_an_error(url, on_minio):
    for name in (url, url.rpartition("/")[0]):
        message = on_minio.given(AWS_SECRET_ACCESS_KEY="hunter2").error(name)
        assert name in message and "credentials" in message and "hunter2" not in message


@pytest.fixture
def home(minio, bare, tmp_path):
    """The command, for a user who has these profiles."""
    (tmp_path / ".aws").mkdir()
    keys = {"Version": 1, "AccessKeyId": minio.KEY, "SecretAccessKey": minio.SECRET}
    (tmp_path / "print keys.py").write_text(f"print({json.dumps(keys)!r})")
    (tmp_path / "fail.py").write_text(f"print({json.dumps(keys)!r}); raise SystemExit(1)")
    endpoint = f"endpoint_url = {minio.endpoint}"
    (tmp_path / ".aws/config").write_text(
        f"[default]\n{endpoint}\n"
        f"# A comment\n[profile work]\nregion = us-east-1\n{endpoint}\n"
        f"[profile stale]\n{endpoint}\naws_access_key_id = stale\naws_secret_access_key = hunter2\n"
        f'[profile process]\n{endpoint}\ncredential_process = {sys.executable} -S "{tmp_path}/print keys.py"\n'
        f"[profile failing]\n{endpoint}\ncredential_process = {sys.executable} -S {tmp_path}/fail.py\n"
    )
    keys = f"aws_access_key_id = {minio.KEY}\naws_secret_access_key={minio.SECRET}"
    (tmp_path / ".aws/credentials").write_text(f"[default]\n{keys}\n\n[work]\n{keys}\n")
    return bare.given(HOME=tmp_path)


@pytest.mark.parametrize("profile", [None, "work", "process"])
def test_a_profile_gives_keys_and_an_endpoint(profile, url, home):
    assert home.given(AWS_PROFILE=profile).figures(url) == figures_of(ROWS)


def test_the_files_of_profiles_may_be_elsewhere(url, home, bare, tmp_path):
    moved = bare.given(
        AWS_CONFIG_FILE=tmp_path / ".aws/config", AWS_SHARED_CREDENTIALS_FILE=tmp_path / ".aws/credentials"
    )
    assert moved.given(AWS_PROFILE="work").figures(url) == figures_of(ROWS)


def test_variables_and_options_win_over_the_profile_of_the_environment(url, home, minio):
    stale = home.given(AWS_PROFILE="stale")
    assert "hunter2" not in stale.error(url)
    assert stale.given(AWS_ACCESS_KEY_ID=minio.KEY, AWS_SECRET_ACCESS_KEY=minio.SECRET).figures(
        url
    ) == figures_of(ROWS)
    assert stale.figures(url, *options(profile="work")) == figures_of(ROWS)


def test_a_profile_that_is_missing_or_fails_is_an_error(url, home, minio):
    assert "holiday" in home.given(AWS_PROFILE="holiday").error(url)
    message = home.given(AWS_PROFILE="failing").error(url)
    assert "credential_process" in message and minio.SECRET not in message


def test_a_profile_s_region_and_token_are_in_the_request(mock, bare, tmp_path):
    (tmp_path / "config").write_text(
        f"[profile far]\nregion = eu-north-1\nendpoint_url = {mock.endpoint}\n"
        "aws_access_key_id = far-key\naws_secret_access_key = secret\naws_session_token = far-token==\n"
    )
    far = bare.given(AWS_CONFIG_FILE=tmp_path / "config", AWS_PROFILE="far")
    assert far.figures(mock.put("s3://b/rows", as_parquet(ROWS))) == figures_of(ROWS)
    headers = mock.requests[-1].headers
    assert "Credential=far-key/" in headers["authorization"] and "/eu-north-1/s3/" in headers["authorization"]
    assert headers["x-amz-security-token"] == "far-token=="


def test_the_metadata_service_is_asked_unless_it_is_disabled(mock, bare):
    keys = {
        "AccessKeyId": "role-key",
        "SecretAccessKey": "s",
        "Token": "t",
        "Expiration": "2999-01-01T00:00:00Z",
    }
    service = {
        "latest/api/token": "token",
        "latest/meta-data/iam/security-credentials/": "role",
        "latest/meta-data/iam/security-credentials/role": json.dumps(keys),
    }
    mock.respond = lambda request: (
        Reply(200, service[request.path].encode()) if request.path in service else mock.answer(request)
    )
    url = mock.put("s3://b/rows", as_parquet(ROWS))
    instance = bare.given(AWS_ENDPOINT_URL=mock.endpoint, AWS_METADATA_ENDPOINT=mock.endpoint)
    assert "no credentials" in instance.given(AWS_EC2_METADATA_DISABLED="true").error(url)
    assert not mock.requests
    assert instance.given(AWS_EC2_METADATA_DISABLED=None).figures(url) == figures_of(ROWS)
    assert "Credential=role-key/" in mock.requests[-1].headers["authorization"]


def test_a_public_bucket_needs_no_credentials(mock, bare):
    url = mock.put("s3://b/rows", as_parquet(ROWS))
    assert bare.figures(url, *options(endpoint=mock.endpoint, skip_signature="true")) == figures_of(ROWS)
    assert not any("authorization" in request.headers for request in mock.requests)


def test_google_s_emulator_needs_no_credentials(mock, bare):
    url = mock.put("gs://b/rows", as_parquet(ROWS))
    assert bare.given(STORAGE_EMULATOR_HOST=mock.endpoint).figures(url) == figures_of(ROWS)


def test_an_endpoint_is_google_s_too(mock, bare):
    url = mock.put("gs://b/rows", as_parquet(ROWS))
    assert bare.figures(
        url, *options(endpoint=mock.endpoint, bearer_token="token", max_retries=0)
    ) == figures_of(ROWS)
    assert mock.requests[-1].headers["authorization"] == "Bearer token"


def test_a_web_server_is_sent_no_cloud_s_credentials(mock, on_mock):
    mock.put("s3://b/rows", as_parquet(ROWS))
    assert on_mock.figures(f"{mock.endpoint}/b/rows") == figures_of(ROWS)
    assert not [
        request for request in mock.requests if mock.TOKEN in str(request) or mock.KEY in str(request)
    ]


def secrets_in(text, mock):
    return [secret for secret in (mock.SECRET, mock.TOKEN, SIGNATURE, "Signature=") if secret in text]


def link(mock, name="rows"):
    return f"{mock.endpoint}/b/{name}?X-Amz-Signature={SIGNATURE}"


@pytest.mark.parametrize("status", [200, 400, 403, 503])
@pytest.mark.parametrize("place", ["s3://b/", "gs://b/", "link"])
def test_a_server_that_echoes_secrets_gets_none_into_a_message(place, status, mock, on_mock):
    """With a status of 200, the echo stands where a listing should, or is a file that lacks the columns."""

    def echo(request):
        heard = (
            "\n" if place == "link" and status == 200 else f"{request.target} {request.headers} {mock.SECRET}"
        )
        return refusal(status, heard, heard)

    mock.respond = echo
    message = on_mock.error(link(mock) if place == "link" else place, *options(max_retries=0))
    assert "/b" in message and not secrets_in(message, mock)


def test_a_link_s_query_is_in_no_message(mock, on_mock, tmp_path):
    mock.put("s3://b/rows", as_parquet(ROWS))
    mock.put("s3://b/cut", as_parquet(ROWS)[:-1])
    for arguments in [
        [link(mock, "absent")],
        [link(mock, "cut")],
        [link(mock), link(mock)],
        [link(mock), "--by", "absent"],
        [link(mock), "--save-state", link(mock, "state")],
        [link(mock), "--output", link(mock, "report.txt")],
        [link(mock).replace("/b/", "99999/b/")],
        [link(mock).replace("http:", "ftp:")],
        [link(mock).replace("//", f"//user:{mock.SECRET}@").replace("rows", "absent")],
    ]:
        assert not secrets_in(on_mock.error(*arguments), mock)


def test_no_secret_is_in_a_report_or_a_state(mock, on_mock, tmp_path):
    for name in ("rows", "more"):
        mock.put(f"s3://b/{name}", as_parquet(ROWS))
    endings = ("json", "html", "md", "csv", "xml", "metrics.json")
    outputs = [f"--output={tmp_path}/report.{ending}" for ending in endings]
    secrets = options(secret_access_key=mock.SECRET, access_key_id=mock.KEY, aws_session_token=mock.TOKEN)
    flags = [*COLUMNS, *secrets, *outputs, "--require=roc_auc>0", "--save-state", tmp_path / "state"]
    done = on_mock.run("eval", link(mock), "s3://b/more", *flags)
    assert done.returncode == 0, done.stderr
    written = [path.read_text("latin-1") for path in tmp_path.iterdir()]
    assert len(written) == len(endings) + 1
    assert not secrets_in("".join([done.stdout, done.stderr, *written]), mock)
    assert json.loads((tmp_path / "report.json").read_text())["run"]["inputs"][0] == f"{mock.endpoint}/b/rows"
