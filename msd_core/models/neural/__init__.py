"""Neural models, as backbone × head."""

import os

# The hub libraries read these when they are imported. The second stops a request that asks the hub
# to convert a checkpoint.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"

# On a CPU, torch keeps a compiled kernel and its workspace for each of the last 1,024 shapes. Batches here
# all differ in length, so that costs gigabytes and saves nothing.
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "512")
