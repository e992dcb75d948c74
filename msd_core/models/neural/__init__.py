"""Neural models, as backbone × head."""

import os

# The hub libraries read these when they are imported. The second stops a request that asks the hub
# to convert a checkpoint.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
