import pytest
import torch

from bilat_training.encoder import SliceEncoder
from bilat_training.graphs import vit
from bilat_training.graphs.int8 import balance
from bilat_training.prism.train import Design


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize(
    ("backbone", "plain"),
    [
        (Design().backbone, True),
        ("vit_small_patch14_reg4_dinov2", True),
        ("test_vit", True),
        ("vit_small_plus_patch16_dinov3", False),  # its MLP is gated
        ("eva02_tiny_patch14_224", False),
        ("test_resnet", False),
    ],
)
@torch.no_grad()
def test_a_streamlined_backbone_equals_timms(backbone, plain, balanced):
    torch.manual_seed(0)
    encoder, slices = SliceEncoder(backbone, pretrained=False, blocks=2), torch.randn(3, 1, 224, 224)
    for weights in encoder.parameters():  # so that biases, layer scales and attention count
        weights += (0.5 if weights.ndim == 1 else 0.05) * torch.randn_like(weights)
    if balanced:
        balance(encoder, slices)
    expected = encoder(slices)
    vit.streamline(encoder.backbone)
    assert any(isinstance(module, vit.Blocks) for module in encoder.modules()) == plain
    torch.testing.assert_close(encoder(slices), expected, atol=1e-4, rtol=1e-4)
