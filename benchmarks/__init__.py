"""Firth beside its peers. Run each from the project's root, as `python -m benchmarks.NAME`."""

import os

# Ray reads this as it is imported, and then keeps to loopback.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
