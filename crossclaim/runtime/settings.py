"""Load the settings from `CROSSCLAIM_*` environment variables."""

import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from crossclaim.domain.errors import BadInputError

ENVIRONMENT_PREFIX = "CROSSCLAIM_"
MODEL_VARIABLES = {
    ENVIRONMENT_PREFIX + name
    for name in ("CONFIGURATION", "WEIGHTS", "PRECISION", "PATH_THRESHOLD", "PATH_LENGTH", "PATH_COUNT")
}
"""The environment variables that change the models' predictions."""


def is_url(value: object) -> bool:
    """Return whether `value` starts like an HTTP(S) URL. One slash suffices, because `Path` collapses `//`.

    >>> is_url("https://desk.example.org"), is_url(Path("https://desk.example.org")), is_url("~/crossclaim")
    (True, True, False)
    """
    return bool(re.match(r"(?i)https?:/", str(value)))


def _resolve_directory(path: Path) -> Path:
    if is_url(path):
        raise ValueError("expected a directory, not a URL; CROSSCLAIM_URL names a server")
    return path.expanduser().resolve()


def _normalize_origins(text: str) -> str:
    origins = [origin.rstrip("/").lower() for origin in text.replace(",", " ").split()]
    if not all(re.fullmatch(r"\*|[a-z][\w+.-]*://[^/]+", origin) for origin in origins):
        raise ValueError("each origin must be a scheme and a host, such as https://desk.example.org")
    return " ".join(origins)


ResolvedDirectory = Annotated[Path, AfterValidator(_resolve_directory)]


def _parse_networks(text: str) -> list[IPv4Network | IPv6Network]:
    return [ip_network(cidr, strict=False) for cidr in text.replace(",", " ").split()]


class Settings(BaseSettings):
    """The application settings. docs/settings.md describes each field."""

    model_config = SettingsConfigDict(env_prefix=ENVIRONMENT_PREFIX, env_ignore_empty=True, frozen=True)

    home: ResolvedDirectory = Field(default_factory=lambda: user_data_path("crossclaim"))
    cache: ResolvedDirectory = Field(default_factory=lambda: user_cache_path("crossclaim"))
    weights: ResolvedDirectory | None = None
    configuration: Literal["default", "paper"] = "default"
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")

    precision: Literal["auto", "full"] = "auto"
    path_threshold: float = Field(0.3, ge=-1, le=1)
    path_length: int = Field(4, ge=1, le=8)
    path_count: int = Field(8, ge=1, le=100)

    neo4j_uri: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_database: str = "neo4j"
    neo4j_memory_mb: int = Field(1536, ge=512)

    broker_url: SecretStr | None = None
    workers: int = Field(1, ge=0, le=64)
    compare_in_background: bool = True

    url: str | None = None
    api_key: SecretStr | None = None
    read_keys: SecretStr | None = None
    cors_origins: Annotated[str, AfterValidator(_normalize_origins)] = ""
    requests_per_second: int = Field(200, ge=1)
    fetch_networks: Annotated[str, AfterValidator(lambda text: ",".join(map(str, _parse_networks(text))))] = ""
    disk_reserve_mb: int = Field(256, ge=0)

    @property
    def allowed_networks(self) -> list[IPv4Network | IPv6Network]:
        return _parse_networks(self.fetch_networks)

    @property
    def allowed_origins(self) -> list[str]:
        return self.cors_origins.split()

    @property
    def model_options(self) -> dict[str, str]:
        """The `MODEL_VARIABLES` that were set explicitly, with their values."""
        explicit_variables = {ENVIRONMENT_PREFIX + name.upper() for name in self.model_fields_set}
        explicit_model_variables = explicit_variables & MODEL_VARIABLES
        return {name: value for name, value in self.to_environment().items() if name in explicit_model_variables}

    @property
    def read_only_keys(self) -> list[str]:
        return self.read_keys.get_secret_value().replace(",", " ").split() if self.read_keys else []

    def to_environment(self) -> dict[str, str]:
        """Return the environment variables that pass these settings to a child process. An empty value means unset."""
        plain_values = {
            name: value.get_secret_value() if isinstance(value, SecretStr) else value for name, value in self
        }
        return {
            ENVIRONMENT_PREFIX + name.upper(): "" if value is None else str(value)
            for name, value in plain_values.items()
        }


def load_settings(**overrides: object) -> Settings:
    """Load the settings from the environment and apply `overrides`, ignoring those that are None."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        messages = (
            f"{ENVIRONMENT_PREFIX}{str(detail['loc'][0]).upper()}: {detail['msg']}" for detail in error.errors()
        )
        raise BadInputError("; ".join(messages)) from None
