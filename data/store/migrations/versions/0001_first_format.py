"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Create every table."""
    op.create_table(
        "avoided_genres",
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("genre", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("member_id", "genre", name=op.f("pk_avoided_genres")),
    )
    op.create_table(
        "erasures",
        sa.Column("receipt", sa.String(), nullable=False),
        sa.Column("scrubbed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("receipt", name=op.f("pk_erasures")),
    )
    op.create_table(
        "experiments",
        sa.Column("server_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("first", sa.String(), nullable=False),
        sa.Column("second", sa.String(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("stopped_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("server_id", name=op.f("pk_experiments")),
    )
    op.create_table(
        "imports",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("site", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_imports")),
    )
    op.create_index(op.f("ix_imports_member_id"), "imports", ["member_id"], unique=False)
    op.create_table(
        "memberships",
        sa.Column("server_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("sharing", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("server_id", "member_id", name=op.f("pk_memberships")),
    )
    op.create_index(op.f("ix_memberships_member_id"), "memberships", ["member_id"], unique=False)
    op.create_table(
        "model_files",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_model_files")),
    )
    op.create_table(
        "notes",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_notes")),
    )
    op.create_table(
        "servers",
        sa.Column("server_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("time_zone", sa.String(), server_default="UTC", nullable=False),
        sa.Column("night_channel_id", sa.BigInteger(), nullable=True),
        sa.Column("report_channel_id", sa.BigInteger(), nullable=True),
        sa.Column("host_role_id", sa.BigInteger(), nullable=True),
        sa.Column("adult_titles", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("removed_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("server_id", name=op.f("pk_servers")),
    )
    op.create_table(
        "title_counters",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("last_title", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_title_counters")),
    )
    op.create_table(
        "titles",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("year", sa.Integer(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("genres", sa.Text(), nullable=True),
        sa.Column("other_names", sa.Text(), nullable=True),
        sa.Column("movielens", sa.Integer(), nullable=True),
        sa.Column("imdb", sa.Text(), nullable=True),
        sa.Column("mal", sa.Integer(), nullable=True),
        sa.Column("wikidata", sa.Text(), nullable=True),
        sa.Column("letterboxd", sa.Text(), nullable=True),
        sa.Column("runtime", sa.Integer(), nullable=True),
        sa.Column("episodes", sa.Integer(), nullable=True),
        sa.Column("directors", sa.Text(), nullable=True),
        sa.Column("cast", sa.Text(), nullable=True),
        sa.Column("adult", sa.Boolean(), nullable=False),
        sa.Column("public_count", sa.Integer(), nullable=False),
        sa.Column("public_stars", sa.Float(), nullable=True),
        sa.Column("picture", sa.Text(), nullable=True),
        sa.Column("series", sa.Text(), nullable=True),
        sa.Column("series_position", sa.Float(), nullable=True),
        sa.Column("owner_id", sa.BigInteger(), autoincrement=False, nullable=True),
        sa.Column("sitelinks", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=True),
        sa.Column("checked_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_titles")),
    )
    op.create_index(op.f("ix_titles_owner_id"), "titles", ["owner_id"], unique=False)
    op.create_index(op.f("ix_titles_revision"), "titles", ["revision"], unique=False)
    op.create_table(
        "weekly_reports",
        sa.Column("server_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("week", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("server_id", name=op.f("pk_weekly_reports")),
    )
    op.create_table(
        "forecasts",
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("server_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("stars", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=False),
        sa.Column("high", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["title_id"], ["titles.id"], name=op.f("fk_forecasts_title_id")),
        sa.PrimaryKeyConstraint("member_id", "title_id", name=op.f("pk_forecasts")),
    )
    op.create_index(op.f("ix_forecasts_at"), "forecasts", ["at"], unique=False)
    op.create_index(
        op.f("ix_forecasts_server_id_at"), "forecasts", ["server_id", "at"], unique=False
    )
    op.create_index(op.f("ix_forecasts_title_id"), "forecasts", ["title_id"], unique=False)
    op.create_table(
        "import_changes",
        sa.Column("import_id", sa.BigInteger(), nullable=False),
        sa.Column("what", sa.String(), nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=True),
        sa.Column("stars", sa.Double(), nullable=True),
        sa.Column("old_stars", sa.Double(), nullable=True),
        sa.Column("old_at", sa.BigInteger(), nullable=True),
        sa.Column("old_source", sa.String(), nullable=True),
        sa.Column("old_original_value", sa.Double(), nullable=True),
        sa.Column("old_original_scale", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["import_id"], ["imports.id"], name=op.f("fk_import_changes_import_id")
        ),
        sa.ForeignKeyConstraint(
            ["title_id"], ["titles.id"], name=op.f("fk_import_changes_title_id")
        ),
        sa.PrimaryKeyConstraint("import_id", "what", "title_id", name=op.f("pk_import_changes")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_import_changes_title_id"), "import_changes", ["title_id"], unique=False
    )
    op.create_table(
        "import_reviews",
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("import_id", sa.BigInteger(), nullable=False),
        sa.Column("candidates", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["title_id"], ["titles.id"], name=op.f("fk_import_reviews_title_id")
        ),
        sa.PrimaryKeyConstraint("member_id", "key", name=op.f("pk_import_reviews")),
    )
    op.create_index(
        op.f("ix_import_reviews_title_id"), "import_reviews", ["title_id"], unique=False
    )
    op.create_table(
        "marks",
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("mark", sa.String(), nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["title_id"], ["titles.id"], name=op.f("fk_marks_title_id")),
        sa.PrimaryKeyConstraint("member_id", "mark", "title_id", name=op.f("pk_marks")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_marks_title_id"), "marks", ["title_id"], unique=False)
    op.create_table(
        "nights",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("server_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("host_id", sa.BigInteger(), autoincrement=False, nullable=True),
        sa.Column("opens_at", sa.BigInteger(), nullable=False),
        sa.Column("closes_at", sa.BigInteger(), nullable=False),
        sa.Column("show_at", sa.BigInteger(), nullable=True),
        sa.Column("theme", sa.JSON(), nullable=False),
        sa.Column("most_seen", sa.Integer(), nullable=True),
        sa.Column("adult", sa.Boolean(), nullable=False),
        sa.Column("weekly_slot", sa.String(), nullable=True),
        sa.Column("empty_weeks", sa.Integer(), nullable=False),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("step", sa.String(), nullable=True),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("ending", sa.String(), nullable=True),
        sa.Column("rule", sa.String(), nullable=True),
        sa.Column("winner_id", sa.Integer(), autoincrement=False, nullable=True),
        sa.Column("runner_up_id", sa.Integer(), autoincrement=False, nullable=True),
        sa.Column("carried_to", sa.BigInteger(), nullable=True),
        sa.Column("verdict_stars", sa.Double(), nullable=True),
        sa.Column("verdict_predicted", sa.Double(), nullable=True),
        sa.Column("verdict_count", sa.Integer(), nullable=True),
        sa.Column("event_id", sa.BigInteger(), nullable=True),
        sa.Column("event_stale", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("publish_at", sa.BigInteger(), nullable=True),
        sa.Column("claimed_until", sa.BigInteger(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["runner_up_id"], ["titles.id"], name=op.f("fk_nights_runner_up_id")
        ),
        sa.ForeignKeyConstraint(["winner_id"], ["titles.id"], name=op.f("fk_nights_winner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_nights")),
    )
    op.create_index(op.f("ix_nights_due_at"), "nights", ["due_at"], unique=False)
    op.create_index(op.f("ix_nights_host_id"), "nights", ["host_id"], unique=False)
    op.create_index(op.f("ix_nights_publish_at"), "nights", ["publish_at"], unique=False)
    op.create_index(op.f("ix_nights_runner_up_id"), "nights", ["runner_up_id"], unique=False)
    op.create_index(
        op.f("ix_nights_server_id_number"), "nights", ["server_id", "number"], unique=False
    )
    op.create_index(op.f("ix_nights_winner_id"), "nights", ["winner_id"], unique=False)
    op.create_table(
        "pick_lists",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("first_id", sa.BigInteger(), nullable=False),
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("server_id", sa.BigInteger(), autoincrement=False, nullable=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("mood", sa.String(), nullable=False),
        sa.Column("like_id", sa.Integer(), autoincrement=False, nullable=True),
        sa.Column("variant", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["like_id"], ["titles.id"], name=op.f("fk_pick_lists_like_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pick_lists")),
    )
    op.create_index(op.f("ix_pick_lists_at"), "pick_lists", ["at"], unique=False)
    op.create_index(op.f("ix_pick_lists_like_id"), "pick_lists", ["like_id"], unique=False)
    op.create_index(
        op.f("ix_pick_lists_member_id_at"), "pick_lists", ["member_id", "at"], unique=False
    )
    op.create_index(
        op.f("ix_pick_lists_server_id_at"), "pick_lists", ["server_id", "at"], unique=False
    )
    op.create_table(
        "ratings",
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("stars", sa.Double(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("original_value", sa.Double(), nullable=True),
        sa.Column("original_scale", sa.Double(), nullable=True),
        sa.CheckConstraint("stars BETWEEN 0.5 AND 5", name=op.f("ck_ratings_stars")),
        sa.ForeignKeyConstraint(["title_id"], ["titles.id"], name=op.f("fk_ratings_title_id")),
        sa.PrimaryKeyConstraint("member_id", "title_id", name=op.f("pk_ratings")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_ratings_title_id"), "ratings", ["title_id"], unique=False)
    op.create_table(
        "title_merges",
        sa.Column("former_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["title_id"], ["titles.id"], name=op.f("fk_title_merges_title_id")),
        sa.PrimaryKeyConstraint("former_id", name=op.f("pk_title_merges")),
    )
    op.create_index(op.f("ix_title_merges_title_id"), "title_merges", ["title_id"], unique=False)
    op.create_table(
        "night_entries",
        sa.Column("night_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("nominator_id", sa.BigInteger(), autoincrement=False, nullable=True),
        sa.Column("because_id", sa.Integer(), autoincrement=False, nullable=True),
        sa.Column("predicted", sa.Double(), nullable=True),
        sa.Column("place", sa.Integer(), nullable=True),
        sa.Column("firsts", sa.Integer(), nullable=True),
        sa.Column("vetoes", sa.Integer(), nullable=True),
        sa.Column("behind", sa.Integer(), nullable=True),
        sa.Column("ahead", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["because_id"], ["titles.id"], name=op.f("fk_night_entries_because_id")
        ),
        sa.ForeignKeyConstraint(
            ["night_id"], ["nights.id"], name=op.f("fk_night_entries_night_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["title_id"], ["titles.id"], name=op.f("fk_night_entries_title_id")
        ),
        sa.PrimaryKeyConstraint("night_id", "number", name=op.f("pk_night_entries")),
    )
    op.create_index(
        op.f("ix_night_entries_because_id"), "night_entries", ["because_id"], unique=False
    )
    op.create_index(
        op.f("ix_night_entries_nominator_id"), "night_entries", ["nominator_id"], unique=False
    )
    op.create_index(op.f("ix_night_entries_title_id"), "night_entries", ["title_id"], unique=False)
    op.create_table(
        "night_guests",
        sa.Column("night_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("disappointment", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["night_id"], ["nights.id"], name=op.f("fk_night_guests_night_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("night_id", "member_id", name=op.f("pk_night_guests")),
    )
    op.create_index(op.f("ix_night_guests_member_id"), "night_guests", ["member_id"], unique=False)
    op.create_table(
        "night_posts",
        sa.Column("night_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("serial", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("quiet", sa.Boolean(), nullable=False),
        sa.Column("tried_at", sa.BigInteger(), nullable=True),
        sa.Column("channel_id", sa.BigInteger(), nullable=True),
        sa.Column("message_id", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["night_id"], ["nights.id"], name=op.f("fk_night_posts_night_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("night_id", "serial", name=op.f("pk_night_posts")),
    )
    op.create_table(
        "night_ratings",
        sa.Column("night_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("stars", sa.Double(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("predicted", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=False),
        sa.Column("high", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["night_id"], ["nights.id"], name=op.f("fk_night_ratings_night_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("night_id", "member_id", name=op.f("pk_night_ratings")),
    )
    op.create_index(
        op.f("ix_night_ratings_member_id"), "night_ratings", ["member_id"], unique=False
    )
    op.create_table(
        "picks",
        sa.Column("list_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("title_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("sequel_id", sa.Integer(), autoincrement=False, nullable=True),
        sa.Column("caught_up_at", sa.BigInteger(), nullable=True),
        sa.Column("opened", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("watchlisted", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("dismissed", sa.Boolean(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(
            ["list_id"], ["pick_lists.id"], name=op.f("fk_picks_list_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["sequel_id"], ["titles.id"], name=op.f("fk_picks_sequel_id")),
        sa.ForeignKeyConstraint(["title_id"], ["titles.id"], name=op.f("fk_picks_title_id")),
        sa.PrimaryKeyConstraint("list_id", "position", name=op.f("pk_picks")),
    )
    op.create_index(op.f("ix_picks_member_id"), "picks", ["member_id"], unique=False)
    op.create_index(op.f("ix_picks_sequel_id"), "picks", ["sequel_id"], unique=False)
    op.create_index(op.f("ix_picks_title_id"), "picks", ["title_id"], unique=False)
    op.create_table(
        "night_votes",
        sa.Column("night_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["night_id", "number"],
            ["night_entries.night_id", "night_entries.number"],
            name="fk_night_votes_entry",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["night_id"], ["nights.id"], name=op.f("fk_night_votes_night_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("night_id", "member_id", "number", name=op.f("pk_night_votes")),
    )
    op.create_index(op.f("ix_night_votes_member_id"), "night_votes", ["member_id"], unique=False)
