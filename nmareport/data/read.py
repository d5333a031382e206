"""From a file or a DataFrame to a checked network."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from nmareport.data.network import Arm, Network, Source
from nmareport.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


def read_network(data: "str | os.PathLike[str] | pd.DataFrame", settings: Settings) -> Network:
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        frame, source = data, Source()
    else:
        frame = pd.read_csv(data, dtype=str, keep_default_na=False)
        source = Source(Path(data).name, hashlib.sha256(Path(data).read_bytes()).hexdigest())
    arms = tuple(Arm(str(r.study), str(r.treatment), int(r.events), int(r.total)) for r in frame.itertuples())
    return Network(arms, (), source)
