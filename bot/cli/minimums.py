"""The options that thin a rating set, shared by `corpus add` and `evaluate`."""

from typing import Annotated

import typer

MinPerTitle = Annotated[int, typer.Option(min=0, help="Keep only titles with this many ratings.")]
MinPerRater = Annotated[int, typer.Option(min=0, help="Keep only raters with this many ratings.")]
