"""Azure's Blob API, as Azurite serves it."""

import base64
import json

import pytest
from stores.runs import as_csv, as_parquet, figures_of, make_rows, options

PARTS = [make_rows(6000, seed) for seed in range(2)]


@pytest.fixture(scope="module")
def container(azurite):
    name = azurite.bucket()
    azurite.put(f"az://{name}/rows/day=0/a b.parquet", as_parquet(PARTS[0], row_group_size=2000))
    azurite.put(f"az://{name}/rows/day=1/a.csv", as_csv(PARTS[1]))
    azurite.put(f"az://{name}/rows/_SUCCESS", b"")
    return name


def test_a_connection_string_is_enough(container, azurite, bare):
    shell = bare.given(**azurite.environment)
    assert shell.figures(f"az://{container}/rows") == figures_of(*PARTS)
    assert shell.figures(f"az://{container}/rows/*/*.parquet") == figures_of(PARTS[0])
    assert shell.figures(f"az://{container}/rows/day=1/a.csv") == figures_of(PARTS[1])


def test_an_abfss_url_names_its_container_and_account(container, azurite, bare):
    root = f"abfss://{container}@{azurite.ACCOUNT}.dfs.core.windows.net"
    flags = options(endpoint=azurite.endpoint, account_key=azurite.KEY)
    report = bare.report(f"{root}/rows", "--where", "day = 1", "--output", f"{root}/report.json", *flags)
    assert (report["rows"], report["run"]["inputs"]) == (len(PARTS[1]), [f"{root}/rows"])
    assert json.loads(azurite.get(f"az://{container}/report.json")) == report


def test_a_blob_is_the_same_in_both_spellings(container, azurite, bare):
    urls = f"az://{container}/rows", f"abfss://{container}@{azurite.ACCOUNT}.dfs.core.windows.net/rows"
    assert "--allow-repeats" in bare.given(**azurite.environment).error(*urls)


@pytest.mark.parametrize(
    "credential",
    [
        {"account_key": base64.b64encode(b"wrong").decode()},
        {"account_key": "not base64!"},
        {"sas_token": "sv=2023-11-03&sig=hunter2"},
    ],
    ids=["key", "malformed key", "token"],
)
def test_a_wrong_credential_is_an_error_that_does_not_show_it(credential, container, azurite, bare):
    """The right key is in the environment, and must not win."""
    message = bare.given(**azurite.environment).error(
        f"az://{container}/rows", *options(max_retries=0, **credential)
    )
    assert f"az://{container}" in message
    assert not [secret for secret in ("hunter2", *credential.values()) if secret in message]
