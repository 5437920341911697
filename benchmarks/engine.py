"""Time the engine beside its peers: `python benchmarks/engine.py --help`.

Python puts a script's folder first on its path, so any benchmark that imports `engine` finds
this file instead of the package. It then steps aside, and no other script need know.
"""

import importlib
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

if __name__ == "engine":
    del sys.modules["engine"]
    importlib.import_module("engine")
elif __name__ == "__main__":
    importlib.import_module("benchmarks.engine_speed").main()
