import pytest
import torch

from bilat_training.swin_mip.network import SwinMIP
from bilat_training.swin_mip.plan import Planner
from bilat_training.swin_mip.sparse import SparseEncoder


@pytest.mark.parametrize("blank", ["nothing", "everything", "a frame", "specks"])
@torch.no_grad()
def test_the_sparse_encoder_equals_monais(blank):
    torch.manual_seed(0)
    network, images = SwinMIP().eval(), torch.rand(2, 4, 256, 256)
    for weights in network.parameters():  # so that biases and positions count
        weights += 0.1 * torch.randn_like(weights)
    images *= {
        "nothing": 1,
        "everything": 0,
        "a frame": torch.nn.functional.pad(torch.ones(101, 77), (31, 148, 155, 0)),
        "specks": torch.rand(2, 4, 256, 256) < 1e-4,
    }[blank]
    plan, normalised = Planner()(images), network.normalise(images)
    ours = SparseEncoder(network.encoder)(normalised, *plan)
    torch.testing.assert_close(ours, network.encoder(normalised), atol=1e-4, rtol=0)
    assert (len(plan[0]) < 128 * 128) == (blank != "nothing")
