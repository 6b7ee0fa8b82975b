"""The classifier of the mask-guided SwinUNETR paper."""
