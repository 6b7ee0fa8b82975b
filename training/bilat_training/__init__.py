"""Trains Bilat's networks on the output of `bilat tensors`, and exports them to ONNX."""

import os

# Both libraries contact outside hosts unless these are set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
