"""A person's own classes of drawings, as a data set, a saved run and a browser's memo hold them."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

FEWEST_SYMBOLS, MOST_SYMBOLS = 2, 10
MOST_DRAWINGS = 40  # of one symbol
LONGEST_NAME = 20
SIDE = 28  # of their pictures

# Points "x,y" on a square of 100, with y down. "|" lifts the pen.
Form = Annotated[str, Field(max_length=2000, pattern=r"^[0-9]{1,2},[0-9]{1,2}([ |][0-9]{1,2},[0-9]{1,2})*$")]
Forms = Annotated[tuple[Form, ...], Field(max_length=MOST_DRAWINGS)]


class Symbol(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    train: Forms = ()
    test: Forms = ()


def _distinct(symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    if len({symbol.name for symbol in symbols}) < len(symbols):
        raise ValueError("two symbols with one name")
    return symbols


Symbols = Annotated[
    tuple[Symbol, ...], Field(min_length=FEWEST_SYMBOLS, max_length=MOST_SYMBOLS), AfterValidator(_distinct)
]
