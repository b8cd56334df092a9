"""The options that `hgivr eval` and `hgivr inertia` share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

DATASET_PANEL = "Reading the dataset"
SELECTION_PANEL = "Choosing questions"

DatasetsArgument = Annotated[
    list[str],
    Argument(help="Read the questions from these files, directories or hf:OWNER/NAME[/CONFIG]."),
]
OutputDirectoryOption = Annotated[
    Path,
    Option("--out", help="Write the results to this directory. Repeat the command to resume."),
]
StrategiesOption = Annotated[
    list[str] | None,
    Option(
        "--strategy",
        metavar="NAME[:KEY=VALUE,...]",
        help="Run this strategy. Repeat the flag for each strategy. KEY=A|B runs both values.",
    ),
]
RecipesOption = Annotated[
    list[str] | None,
    Option("--recipe", help="Run the strategies of a paper's experiment. The flag is repeatable."),
]
ConcurrencyOption = Annotated[
    int | None,
    Option(
        "--concurrency",
        min=1,
        max=256,
        help="Send this many questions to a server at once. The default is 8.",
    ),
]
LimitOption = Annotated[
    int | None,
    Option("--limit", help="Ask at most this many questions.", rich_help_panel=SELECTION_PANEL),
]
ShuffleOption = Annotated[
    bool,
    Option(
        "--shuffle",
        help="Draw the questions in a random order that --seed determines.",
        rich_help_panel=SELECTION_PANEL,
    ),
]
ColumnsOption = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="FIELD=NAME",
        help="Read a field from the column NAME. Repeat the flag for each field.",
        rich_help_panel=DATASET_PANEL,
    ),
]
LayoutOption = Annotated[
    str | None,
    Option(
        "--layout",
        help="Read the columns as this benchmark names them. By default the layout is detected.",
        rich_help_panel=DATASET_PANEL,
    ),
]
SplitOption = Annotated[
    str | None,
    Option("--split", help="Read only this split, such as test.", rich_help_panel=DATASET_PANEL),
]
MediaRootOption = Annotated[
    Path | None,
    Option(
        "--media-root",
        help="Resolve media paths against this directory. The default is the dataset's directory.",
        rich_help_panel=DATASET_PANEL,
    ),
]
EncodingOption = Annotated[
    str | None,
    Option(
        "--encoding",
        metavar="NAME",
        help="Decode a CSV or TSV file with this encoding, such as windows-1251. "
        "By default the encoding is detected.",
        rich_help_panel=DATASET_PANEL,
    ),
]
AnswerTypeOption = Annotated[
    Literal["auto", "choice", "yes-no", "number", "short", "long"],
    Option(
        "--answer-type",
        help="Use this answer type for open questions whose row gives none.",
        rich_help_panel=DATASET_PANEL,
    ),
]
