import json
import os

import pytest

from retrievegpt.data.errors import InputError
from retrievegpt.engine.gpt import GptSettings, load_settings


@pytest.fixture(autouse=True)
def no_settings_in_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "RETRIEVEGPT_")):
            monkeypatch.delenv(name)


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    assert load_settings(tmp_path) == GptSettings()
    config = '[gpt]\r\nmodel = "file"\r\ntimeout = 5\r\nconcurrency = 2\r\ntemperature = 1\r\n'
    (tmp_path / "config.toml").write_text(config, "utf-8-sig")
    monkeypatch.setenv("RETRIEVEGPT_MODEL", "environment")
    monkeypatch.setenv("RETRIEVEGPT_CONCURRENCY", "3")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-pasted\n")
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    assert load_settings(tmp_path, model="flag", temperature=0, concurrency=None) == GptSettings(
        model="flag", api_key="sk-pasted", temperature=0, concurrency=3, timeout=5
    )


def test_a_template_in_the_file_is_found_beside_it(tmp_path):
    (tmp_path / "config.toml").write_text('[gpt]\ntemplate = "mine.txt"')
    (tmp_path / "mine.txt").write_text("{query} {messages}")
    assert load_settings(tmp_path).template == "{query} {messages}"
    with pytest.raises(InputError, match=r"needs \{message\}"):
        load_settings(tmp_path, prompt="paper")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[gpt]\nmodel = small", "not valid TOML.*line 2"),
        ('model = "small"', r"under a line that reads \[gpt\]"),
        ('[gpt]\nmodle = "small"', "no setting 'modle'"),
        ("[gpt]\nmodel = 4", "text in quotes"),
        ('[gpt]\nmodel = ""', "Name a model"),
        ("[gpt]\nconcurrency = 0", "concurrency must be a whole number from 1"),
        ("[gpt]\nconcurrency = true", "concurrency must be"),
        ('[gpt]\ntemperature = "warm"', "temperature must be a number"),
        ("[gpt]\nmax_cost = nan", "max_cost must be"),
        ('[gpt]\nprompt = "long"', "thread or paper"),
        ('[gpt]\nbase_url = "localhost:11434"', "must look like"),
        ('[gpt]\nbase_url = "http://localhost:port"', "must look like"),
        ('[gpt]\nbase_url = "http://localhost/v1?key=1"', "key in OPENAI_API_KEY"),
        ('[gpt]\napi_key = "sk-“abc”"', "copy it again"),
        ('[gpt]\ntemplate = "absent.txt"', "Cannot read .*absent.txt"),
        ("[gpt]\ninput_price = 1", "both"),
        ('[gpt]\nmodel = "other"\nmax_cost = 1', "needs the price of other"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, config, cause):
    (tmp_path / "config.toml").write_text(config, "utf-8")
    with pytest.raises(InputError, match=cause):
        load_settings(tmp_path)


def test_credentials_are_never_shown():
    settings = GptSettings(
        api_key="hidden-key", base_url="https://me:hidden@Models.invalid:8443/v1/"
    )
    assert settings.host == "models.invalid:8443"
    assert settings.public()["base_url"] == "https://models.invalid:8443/v1"
    assert "hidden" not in repr(settings) + json.dumps(settings.public())


def test_the_built_in_price_is_for_the_default_model_at_openai_alone():
    assert GptSettings().prices == (0.10, 0.50)
    assert GptSettings(model="other").prices is None
    assert GptSettings(base_url="http://localhost:11434/v1").prices is None
