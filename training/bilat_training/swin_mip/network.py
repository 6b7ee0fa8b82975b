"""MONAI's SwinUNETR encoder, average pooling and one linear layer."""

import torch
from monai.networks.nets.swin_unetr import SwinTransformer
from torch import Tensor, nn

FEATURE_SIZE = 24
WIDTH = 16 * FEATURE_SIZE  # of the deepest features
CELLS = 8  # along the side of their map, for an image of 256 x 256
MEANS = (0.2074, 0.1290, 0.1396, 0.1470)
DEVIATIONS = (0.2110, 0.1629, 0.1620, 0.1626)


class Encoder(SwinTransformer):
    """Maps [N, 4, x, y] to the deepest features, [N, x/32, y/32, WIDTH]."""

    def __init__(self) -> None:
        # These are the settings with which MONAI's SwinUNETR builds its encoder.
        super().__init__(
            in_chans=len(MEANS),
            embed_dim=FEATURE_SIZE,
            window_size=(7, 7),
            patch_size=(2, 2),
            depths=(2, 2, 2, 2),
            num_heads=(3, 6, 12, 24),
            spatial_dims=2,
        )

    def forward(self, x: Tensor, normalize: bool = True) -> Tensor:
        deepest: Tensor = super().forward(x, normalize)[-1]  # type: ignore[no-untyped-call]
        return deepest.permute(0, 2, 3, 1).float()


class SwinMIP(nn.Module):
    """Takes breasts of shape [N, 4, x, y], scaled to 0..1."""

    means: Tensor
    deviations: Tensor

    def __init__(self, standardise: bool = False) -> None:
        """To standardise the pooled features speeds up learning. Once trained, the head is linear either way."""
        super().__init__()
        self.register_buffer("means", torch.tensor(MEANS).view(1, -1, 1, 1))
        self.register_buffer("deviations", torch.tensor(DEVIATIONS).view(1, -1, 1, 1))
        self.encoder = Encoder()
        before = nn.BatchNorm1d(WIDTH, momentum=0.03, affine=False) if standardise else nn.Identity()
        self.head = nn.Sequential(before, nn.Linear(WIDTH, 3))

    def normalise(self, breasts: Tensor) -> Tensor:
        return (breasts - self.means) / self.deviations

    def logits(self, breasts: Tensor) -> Tensor:
        logits: Tensor = self.head(self.encoder(self.normalise(breasts)).mean(dim=(1, 2)))
        return logits

    def forward(self, breasts: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits, and the class activation map of malignant against no lesion."""
        features = self.encoder(self.normalise(breasts))
        # The head is linear, so it can come before the pooling, and the map is exact.
        cells = self.head(features.flatten(0, 2)).view(*features.shape[:3], 3)
        return cells.mean(dim=(1, 2)), (cells[..., 2] - cells[..., 0]).relu().unsqueeze(1)
