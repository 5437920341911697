"""Settings, from the environment and `.env`."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from data.errors import RefusalError

PORTAL = "https://discord.com/developers/applications"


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
        default=None, validation_alias="DISCORD_TOKEN", description="The bot's token."
    )
    home: Path = Field(
        default_factory=lambda: user_data_path("matinee"),
        description="The folder for the database, corpora, models and backups.",
    )
    database_url: SecretStr | None = Field(
        default=None, description="A `postgresql://` address, to use in place of the SQLite file."
    )
    corpus: str = Field(
        default="auto",
        description="The corpus that `matinee run` installs: a name, a path, `none`, or `auto` "
        "for MovieLens latest-small and then 32M if the machine has room.",
    )
    operators: tuple[int, ...] = Field(
        default=(),
        description="Discord user ids that may run `/admin refit`, such as `[1234]`. By default, "
        "the application's owner or team.",
    )
    refit_minutes: float = Field(
        default=30, gt=0, description="How often the model is refitted, if anything changed."
    )
    night_edit_seconds: float = Field(
        default=5,
        ge=0,
        description="How long changes to a movie night gather before its message is edited.",
    )
    backups: Path | None = Field(
        default=None,
        description="The folder for backups, best on another disk. By default, in the home.",
    )
    backup_days: int = Field(
        default=14, ge=1, le=365, description="How many days a backup is kept."
    )
    privacy_url: HttpUrl | None = Field(
        default=None,
        description="Your published privacy policy. Without it, `/privacy` shows Matinee's.",
    )
    wikidata: bool = Field(
        default=True, description="Whether to keep the catalogue current from Wikidata."
    )
    wikidata_url: str = Field(
        default="https://query.wikidata.org/sparql", description="The SPARQL service to ask."
    )
    contact: str = Field(
        default="",
        description="An email or web address for Wikimedia to reach the operator at. Its policy "
        "asks for one, and it may slow or refuse clients without.",
    )
    wikipedia_url: str = Field(
        default="https://en.wikipedia.org/w/api.php",
        description="Where the pictures of Wikipedia articles are looked up.",
    )
    shard_count: int = Field(
        default=1,
        ge=1,
        description="How many shards the bot has in all. Discord wants one per 2,500 servers.",
    )
    shards: str | None = Field(
        default=None,
        pattern=r"^\d+(-\d+)?$",
        description="The shards that this process serves, such as `0-3`, when there are several "
        "processes. The one with shard 0 leads: it refits and does the installation's chores.",
    )
    health_port: int | None = Field(
        default=None,
        ge=1,
        le=65535,
        description="The port for `/health` and `/metrics`. Off by default.",
    )
    health_host: str = Field(default="127.0.0.1", description="The address that port listens on.")

    @field_validator("shards")
    @classmethod
    def _check_shards(cls, shards: str | None, known: ValidationInfo) -> str | None:
        if shards is not None:
            first, _, last = shards.partition("-")
            if not int(first) <= int(last or first) < known.data.get("shard_count", 1):
                raise ValueError("they count from 0 up to one less than MATINEE_SHARD_COUNT")
        return shards

    @field_validator("home")
    @classmethod
    def _expand_home(cls, home: Path) -> Path:
        return home.expanduser()  # no shell has read a `.env`

    def usable_token(self) -> str:
        """Give the token, or refuse with what to do about it."""
        token = self.token.get_secret_value().strip() if self.token else ""
        if not token:
            raise RefusalError(
                f"DISCORD_TOKEN is not set: copy your bot's token from {PORTAL} into it or .env."
            )
        if not (token.isascii() and token.isprintable()):
            raise RefusalError(f"DISCORD_TOKEN has stray characters: copy it again from {PORTAL}.")
        return token

    @property
    def shard_ids(self) -> range:
        """The shards that this process serves."""
        first, _, last = (self.shards or f"0-{self.shard_count - 1}").partition("-")
        return range(int(first), int(last or first) + 1)

    @property
    def leads(self) -> bool:
        """Whether this process does the work that belongs to the whole installation."""
        return 0 in self.shard_ids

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

    @property
    def backups_folder(self) -> Path:
        """Where backups are."""
        return (self.backups or self.home / "backups").expanduser()

    @property
    def receipts_folder(self) -> Path:
        """Where erasures are recorded: with the backups, so that neither survives alone."""
        return self.backups_folder / "erasures"


def read_settings() -> Settings:
    """Read the settings for the command line, where a wrong one gets a line, not a traceback."""
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise RefusalError(f"MATINEE_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    except SettingsError as error:
        raise RefusalError(f"A MATINEE_ setting is malformed: {error}.") from None
