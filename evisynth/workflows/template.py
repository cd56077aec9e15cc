"""A blank extraction sheet."""

from pathlib import Path

import pandas as pd

from evisynth.data import DATA
from evisynth.errors import SynthError
from evisynth.tabular.files import FilePath
from evisynth.tabular.write import write_table


def write_template(path: FilePath) -> pd.DataFrame:
    """Write a CSV, TSV or XLSX sheet with headers alone, and return what each column is for."""
    if Path(path).exists():
        raise SynthError(f"{path} exists already, and was left as it is. Choose another name.")
    guide = pd.read_csv(DATA / "template.csv")
    write_table(pd.DataFrame(columns=guide["column"].tolist()), path, sheet="extraction")
    return guide
