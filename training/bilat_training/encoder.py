"""A timm backbone that turns slices into tokens."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

from bilat_training.studies import InputError, Study

SIZE = 224
# Lesions reach z-scores of 10, and backbones have learnt on values up to about 2.5.
GAIN = 0.4


def typical_slices(studies: list[Study]) -> Tensor:
    """Return a few slices that show what range of values an encoder meets."""
    return torch.cat([torch.from_numpy(study["input"][:, :, 16]) for study in studies[:4]])


class SliceEncoder(nn.Module):
    """Maps [N, 1, 224, 224] to [N, 1 + patches, width]: the slice's token, then the patches' by rows."""

    def __init__(self, name: str, pretrained: bool = True, blocks: int | None = None) -> None:
        """Blocks keeps only so many of a transformer's first blocks."""
        super().__init__()
        if not timm.is_model(name):
            raise InputError(f"timm has no backbone {name}")
        config = timm.get_pretrained_cfg(name)
        sized: dict[str, Any] = {"img_size": SIZE} if config is not None and config.fixed_input_size else {}
        try:  # timm makes one input channel by summing the weights of three, which is exact for grey
            self.backbone: Any = timm.create_model(name, pretrained, in_chans=1, num_classes=0, **sized)
        except OSError as error:
            raise InputError(f"the weights of {name} cannot be had ({error}); choose another --backbone") from error
        if blocks is not None and isinstance(self.backbone, timm.models.VisionTransformer | timm.models.Eva):
            self.backbone.blocks = self.backbone.blocks[:blocks]
        with torch.no_grad():
            _, self.tokens, self.width = self.eval()(torch.zeros(1, 1, SIZE, SIZE)).shape

    def forward(self, slices: Tensor) -> Tensor:
        features: Tensor = self.backbone.forward_features(GAIN * slices)
        if features.ndim == 4:
            channels_last = getattr(self.backbone, "output_fmt", "NCHW") == "NHWC"
            features = features.flatten(1, 2) if channels_last else features.flatten(2).mT
        match getattr(self.backbone, "num_prefix_tokens", 0):
            case 0:
                return torch.cat([features.mean(dim=1, keepdim=True), features], dim=1)
            case 1:
                return features
            case registers:
                return torch.cat([features[:, :1], features[:, registers:]], dim=1)
