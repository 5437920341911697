"""Settings, from the environment and `.env`."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from data.errors import RefusalError


class Settings(BaseSettings):
    """Everything an operator can set. Each field is read from `MATINEE_<NAME>`."""

    model_config = SettingsConfigDict(
        env_prefix="MATINEE_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        populate_by_name=True,
    )

    token: SecretStr | None = Field(
        None, validation_alias="DISCORD_TOKEN", description="The bot's token."
    )
    home: Path = Field(
        default_factory=lambda: user_data_path("matinee"),
        description="The folder for the database, corpora, models and backups.",
    )
    database_url: SecretStr | None = Field(
        None, description="A `postgresql://` address, to use in place of the SQLite file."
    )
    corpus: str = Field(
        "auto",
        description="The corpus that `matinee run` installs: a name, a path, `none`, or `auto` "
        "for MovieLens latest-small and then 32M if the machine has room.",
    )
    operators: tuple[int, ...] = Field(
        (),
        description="Discord user ids that may run `/admin refit`, such as `[1234]`. By default, "
        "the application's owner or team.",
    )
    refit_minutes: float = Field(
        30, gt=0, description="How often the model is refitted, if anything changed."
    )
    wikidata: bool = Field(True, description="Whether to keep the catalogue current from Wikidata.")
    wikidata_url: str = Field(
        "https://query.wikidata.org/sparql", description="The SPARQL service to ask."
    )
    wikipedia_url: str = Field(
        "https://en.wikipedia.org/w/api.php",
        description="Where the pictures of Wikipedia articles are looked up.",
    )

    @property
    def database_file(self) -> Path:
        """Where the SQLite database is."""
        return self.home / "matinee.db"

    @property
    def corpora_folder(self) -> Path:
        """Where installed corpora are."""
        return self.home / "corpora"

    @property
    def models_folder(self) -> Path:
        """Where fitted models are."""
        return self.home / "models"


def read_settings() -> Settings:
    """Read the settings for the command line, where a wrong one deserves a line, not a traceback."""
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise RefusalError(f"MATINEE_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    except SettingsError as error:
        raise RefusalError(f"A MATINEE_ setting is malformed: {error}.") from None
