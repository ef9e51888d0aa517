"""What a person may say about how a file is read, and the question that asks them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mlpviz.errors import InputError, quoted


@dataclass(frozen=True)
class ReadOption:
    name: str  # the keyword of read_table, and the command line's option
    label: str
    value: str | None  # the one in force; None in a Question
    choices: Mapping[str, str]  # value -> wording
    help: str


class Question(InputError):
    """The file can be read in two ways. Read it again with `option` set to one of its choices."""

    def __init__(self, message: str, option: ReadOption) -> None:
        super().__init__(message)
        self.option = replace(option, value=None)

    def __reduce__(self) -> tuple[type["Question"], tuple[str, ReadOption]]:
        return Question, (str(self), self.option)


ENCODING = ReadOption(
    "encoding",
    "Encoding",
    None,
    {
        "utf-8": "Unicode (UTF-8)",
        "cp1252": "Western European (Windows-1252)",
        "cp1250": "Central European (Windows-1250)",
        "cp1251": "Cyrillic (Windows-1251)",
        "koi8-r": "Cyrillic (KOI8-R)",
        "cp1253": "Greek (Windows-1253)",
        "cp1254": "Turkish (Windows-1254)",
        "cp1255": "Hebrew (Windows-1255)",
        "cp1256": "Arabic (Windows-1256)",
        "cp1257": "Baltic (Windows-1257)",
        "cp874": "Thai (Windows-874)",
        "gb18030": "Simplified Chinese (GBK)",
        "big5hkscs": "Traditional Chinese (Big5)",
        "cp932": "Japanese (Shift_JIS)",
        "euc_jp": "Japanese (EUC-JP)",
        "cp949": "Korean (Windows-949)",
        "mac-roman": "Western European (old Mac)",
    },
    "How a text file's bytes stand for letters. Change it if the letters look wrong.",
)
SHEET = ReadOption("sheet", "Sheet", None, {}, "The sheet of a workbook that holds the table.")
CASE = ReadOption(
    "case",
    "Case and leading zeros",
    "auto",
    {
        "auto": "Merge slips, and ask when in doubt",
        "merge": "Always one label: A is a, and 01 is 1",
        "codes": "Keep codes such as Aa and aa apart, merge words such as Yes and yes",
        "keep": "Always different labels: A is not a, and 01 is not 1",
    },
    "Whether labels that differ only in case, or in leading zeros, are one label.",
)
DECIMAL = ReadOption(
    "decimal",
    "Decimal mark",
    "auto",
    {
        "auto": "As the other cells suggest",
        "point": "Point: 1,234 is over a thousand",
        "comma": "Comma: 1,234 is under 2",
    },
    "The decimal mark of numbers such as 1,234 and 1.234, where their own column does not settle it.",
)
READ_OPTIONS = {option.name: option for option in (ENCODING, SHEET, CASE, DECIMAL)}


def given_options(options: Mapping[str, str | None]) -> dict[str, str]:
    """The options that say something, always in the same order."""
    if unknown := options.keys() - READ_OPTIONS.keys():
        raise InputError(f"There is no option {quoted(min(unknown))}. Choose from {', '.join(READ_OPTIONS)}.")
    given = {name: str(options[name]) for name, o in READ_OPTIONS.items() if options.get(name) not in (None, o.value)}
    for option in (CASE, DECIMAL):
        if (value := given.get(option.name, option.value)) not in option.choices:
            raise InputError(
                f"The {option.name} option cannot be {quoted(value)}. Choose from {', '.join(option.choices)}."
            )
    return given


def narrowed(option: ReadOption, *values: str) -> ReadOption:
    """The option with only the choices that answer a question."""
    return replace(option, choices={value: option.choices[value] for value in values})
